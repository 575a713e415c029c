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

absl::StatusOr<Client> Connect(const CommonFlags& flags) {
  const ClientOptions options{std::chrono::milliseconds(std::llround(flags.timeout_seconds * 1e3))};
  if (!flags.server.empty()) return ConnectSecurely(flags.server, flags.security, options);
  if (flags.models.empty()) {
    const std::optional<Method> method = kApiMethods.FromProto(flags.options.each_frame().method());
    const bool needed = !method || PlanOf(*method).backbone;
    return EmbedStarter(
        {needed ? flags.backbone : std::string(kNoBackbone), ShowDownload(), PrintProblem},
        options);
  }
  return EmbedService(flags.models, options, [](const absl::Status& refusal) {
    PrintProblem(absl::StrCat("Passed over ", refusal.message()));
  });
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

// Replaces this process with fathom-video, and so returns only on failure.
absl::Status BecomeVideoProgram(char** argv) {
  const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("fathom-video");
  if (!fs::exists(program)) {
    return absl::FailedPreconditionError(
        "video needs the program fathom-video, which this installation lacks; ./dev install and the "
        "conda package have it, and the Python package does not");
  }
  execv(program.c_str(), argv);
  return About("this installation can't convert video", SystemError(program));
}

absl::Status RunCommand(std::string_view command, CommandFlags& flags,
                        VideoConverter convert_video) {
  CommonFlags& common = flags.common;
  ASSIGN_OR_RETURN(const GivenCamera camera, common.camera.Read());
  ASSIGN_OR_RETURN(const Client client, Connect(common));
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
  const Context context{client, request,       common.options, camera,
                        model,  common.models, common.json,    outputs};
  if (command == "estimate") return RunEstimate(context, flags.estimate);
  if (command == "stereo") {
    outputs.Protect(flags.stereo.input);
    RETURN_IF_ERROR(outputs.Check(flags.stereo.out));
    return (flags.stereo.IsVideo() ? convert_video : RunStereoPhoto)(context, flags.stereo);
  }
  if (command == "eval") return RunEval(context, flags.eval);
  if (command == "load") return RunLoad(context, flags.load);
  return RunInfo(context);
}

}  // namespace

int RunCommandLine(int argc, char** argv, VideoConverter convert_video) {
  CLI::App app("Turns photographs into depth in metres, and photographs and video into 3D.",
               "fathom");
  app.footer("Example: fathom estimate photo.jpg --out depth/");
  CommandFlags flags;
  AddCommands(app, flags);
  const auto run = [&]() -> absl::Status {
    const std::string command = app.get_subcommands().front()->get_name();
    if (command == "stereo") {
      RETURN_IF_ERROR(flags.stereo.Check());
      RETURN_IF_ERROR(CreateFolders(fs::absolute(flags.stereo.out).parent_path()));
    }
    if (flags.stereo.IsVideo() && convert_video == nullptr) return BecomeVideoProgram(argv);
    return RunCommand(command, flags, convert_video);
  };
  return RunProgram(app, argc, argv, run, "FATHOM_CLIENT_");
}

}  // namespace fathom
