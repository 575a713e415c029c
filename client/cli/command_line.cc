#include "client/cli/command_line.h"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "client/cli/flags.h"
#include "client/embedded.h"
#include "common/progress.h"
#include "common/run.h"
#include "engine/model/plan.h"
#include "proto/cameras.h"

namespace fathom {
namespace {

absl::StatusOr<Client> Connect(const CommonFlags& flags, bool estimates) {
  const ClientOptions options{std::chrono::milliseconds(std::llround(flags.timeout_seconds * 1e3))};
  if (!flags.server.empty()) return ConnectSecurely(flags.server, flags.security, options);
  if (flags.models.empty()) {
    const std::optional<Method> method = kApiMethods.FromProto(flags.options.each_frame().method());
    const bool needed = estimates && (!method || PlanOf(*method).backbone);
    return EmbedStarter(
        {needed ? flags.backbone : std::string(kNoBackbone), ShowDownload(), PrintProblem}, options,
        flags.threads);
  }
  const auto report = [](const absl::Status& refusal) {
    PrintProblem(absl::StrCat("Passed over ", refusal.message()));
  };
  return EmbedService(flags.models, options, report, flags.threads);
}

// Builds the request that all images share. If the model lacks the method, this fails once, rather
// than for every image.
absl::StatusOr<v1::EstimateDepthRequest> BaseRequest(const v1::GetModelInfoResponse& info,
                                                     const CommonFlags& flags,
                                                     const GivenCamera& camera) {
  v1::EstimateDepthRequest request = flags.options.each_frame();
  WriteCamera(camera, request);
  if (request.method() == v1::METHOD_UNSPECIFIED) return request;
  if (std::ranges::count(info.methods(), request.method()) > 0) return request;
  return absl::FailedPreconditionError(absl::StrCat("model version ", info.model_version(),
                                                    " has no method '", Name(request.method()),
                                                    "'; `fathom info` says which it has, and why"));
}

// Replaces this process with fathom-video, if there is one.
absl::Status BecomeVideoProgram(char** argv) {
  const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("fathom-video");
  execv(program.c_str(), argv);
  return errno == ENOENT ? absl::OkStatus() : SystemError(program);
}

// Holds what a command has found to do, before it needs a model.
struct Work {
  Inputs estimate;
  StereoPlan stereo;
  bool needs_video = false;
};

absl::StatusOr<Work> FindWork(std::string_view command, const CommandFlags& flags) {
  for (const VideoFlags& video : {flags.estimate.video, flags.stereo.video}) {
    if (video.end_seconds <= video.start_seconds)
      return absl::InvalidArgumentError("--end must be after --start");
  }
  Work work;
  if (command == "estimate") {
    const bool film = flags.estimate.formats.contains(std::string(kGreyVideoFormat));
    const bool all = flags.estimate.videos || (film && !flags.estimate.sequence);
    work.estimate = FindInputs(flags.estimate.inputs, all ? Videos::kAll : Videos::kNamed);
    work.needs_video = film || !work.estimate.videos.empty();
  } else if (command == "stereo") {
    const v1::Stereo& stereo = flags.common.options.each_frame().stereo();
    ASSIGN_OR_RETURN(work.stereo, PlanStereo(flags.stereo.input, flags.stereo.out, stereo));
    work.needs_video = !work.stereo.videos.empty();
  }
  return work;
}

absl::Status RunCommand(std::string_view command, CommandFlags& flags, const Work& work,
                        const VideoSupport* video) {
  CommonFlags& common = flags.common;
  ASSIGN_OR_RETURN(const GivenCamera camera, common.camera.Read());
  ASSIGN_OR_RETURN(const Client client, Connect(common, flags.stereo.depth.empty()));
  if (command == "health") return About(common.server, client.Ready());
  ASSIGN_OR_RETURN(const v1::GetModelInfoResponse model, About(common.server, client.ModelInfo()));
  if (!flags.eval.report.empty()) common.options.mutable_each_frame()->set_uncertainty(true);
  ASSIGN_OR_RETURN(const v1::EstimateDepthRequest request, BaseRequest(model, common, camera));
  Outputs outputs({absl::StrCat("fathom ", command), common.overwrite});
  const Security& security = common.security;
  for (const fs::path& input :
       {security.token_file, security.files.authority, security.files.certificate,
        security.files.key, fs::path(common.backbone), common.camera.file})
    outputs.Protect(input);
  const Context context{client,        request,     common.options, camera, model,
                        common.models, common.json, outputs,        video,  common.threads};
  if (command == "estimate") return RunEstimate(context, flags.estimate, work.estimate);
  if (command == "stereo") return RunStereo(context, flags.stereo, work.stereo);
  if (command == "eval") return RunEval(context, flags.eval);
  if (command == "load") return RunLoad(context, flags.load);
  return RunInfo(context);
}

}  // namespace

int RunCommandLine(int argc, char** argv, const VideoSupport* video) {
  CLI::App app("Turns photographs into depth in metres, and photographs and video into 3D.",
               "fathom");
  app.footer("Example: fathom estimate photo.jpg --out depth/");
  CommandFlags flags;
  AddCommands(app, flags);
  const auto run = [&]() -> absl::Status {
    const std::string command = app.get_subcommands().front()->get_name();
    ASSIGN_OR_RETURN(const Work work, FindWork(command, flags));
    if (work.needs_video && video == nullptr) RETURN_IF_ERROR(BecomeVideoProgram(argv));
    return RunCommand(command, flags, work, video);
  };
  return RunProgram(app, argc, argv, run, "FATHOM_CLIENT_");
}

}  // namespace fathom
