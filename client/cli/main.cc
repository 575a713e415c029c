#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/output_formats.h"
#include "client/connect.h"
#include "client/embedded.h"
#include "program/flags.h"
#include "program/progress.h"
#include "program/run.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

// The flags that every subcommand takes.
struct CommonFlags {
  std::string server;
  fs::path models;
  std::string backbone;
  Security security;
  double timeout_seconds = 120;
  std::string method;
  std::optional<double> fov_degrees;
  bool uncertainty = false;
  bool json = false;
};

void AddSecurity(CLI::App& command, Security& security) {
  command.add_flag("--tls", security.tls,
                   "Reach the server by TLS; the other --tls flags imply it");
  AddPath(command, "--tls-ca", security.files.authority, "Trust this authority, not the system's");
  AddIdentity(command, security.files.certificate, security.files.key);
  command.add_option("--tls-name", security.server_name, "The name in the server's certificate");
  AddPath(command, "--token-file", security.token_file,
          "Send this file's first line as a bearer token");
}

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& summary,
                     const std::string& example, CommonFlags& flags) {
  CLI::App& command = *app.add_subcommand(name, summary);
  command.footer(absl::StrCat("Example: fathom ", name, " ", example));
  command
      .add_option("--server", flags.server, "Use a running server, or several with commas between")
      ->type_name("HOST:PORT")
      ->check(NotEmpty());
  command.add_option("--models", flags.models, "Or run the highest version here, in this process")
      ->type_name("MODELS")
      ->check(NotEmpty())
      ->excludes("--server");
  AddBackbone(command, flags.backbone, "With neither, the starter model runs, on this");
  AddSecurity(command, flags.security);
  command.add_option("--timeout", flags.timeout_seconds, "Seconds to allow each request")
      ->capture_default_str()
      ->check(Between(0.001, 86'400));
  command.add_flag("--json", flags.json, "Print JSON lines");
  if (name != "info" && name != "health") {
    AddFov(command, flags.fov_degrees);
    command.add_flag("--uncertainty", flags.uncertainty, "Also ask for each pixel's uncertainty");
    command.add_option("--method", flags.method, "Default: the best that the model holds")
        ->transform(CLI::IsMember(
            std::vector<std::string>(kMethodNames.begin(), kMethodNames.end()), CLI::ignore_case));
  }
  return command;
}

CLI::App& AddEstimate(CLI::App& app, CommonFlags& common, EstimateFlags& flags) {
  CLI::App& command = AddCommand(app, "estimate", "Writes the depth of photographs",
                                 "photos/ --out depth/", common);
  std::vector<std::string> formats;
  formats.reserve(kOutputFormats.size());
  for (const OutputFormat& format : kOutputFormats) formats.emplace_back(format.name);
  command.add_option("IMAGE", flags.inputs, "Images, or folders to walk")->required();
  command.add_option("--out", flags.out, "The folder to write to")->type_name("DIR")->required();
  command.add_option("--format", flags.formats, "Separated by commas (default: npy,preview)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(formats, CLI::ignore_case));
  AddDepthScale(command, flags.png16_units_per_metre, "Units of png16 (default: 1000)");
  command.add_flag("--skip-existing", flags.skip_existing, "Pass over images that have results");
  return command;
}

CLI::App& AddEval(CLI::App& app, CommonFlags& common, EvalFlags& flags) {
  CLI::App& command = AddCommand(app, "eval", "Scores a model against measured depth",
                                 "recordings/test --models models", common);
  command.add_option("DATASET", flags.dataset, "A folder with rgb/ and depth/, or with pairs.csv")
      ->required();
  AddDepthScale(command, flags.depth_units_per_metre, kDatasetScaleHelp);
  command.add_option("--report", flags.report, "Also write a page with pictures")
      ->type_name("FILE.html");
  command.add_flag("--eigen-crop", flags.eigen_crop, "Score only the window used for NYU");
  return command;
}

CLI::App& AddLoad(CLI::App& app, CommonFlags& common, LoadFlags& flags) {
  CLI::App& command = AddCommand(app, "load", "Measures throughput and latency",
                                 "photo.jpg --concurrency 4 --server 127.0.0.1:50051", common);
  command.add_option("IMAGE", flags.inputs, "Images, or folders of them, sent in turn")->required();
  command.add_option("--concurrency", flags.concurrency, "Requests kept in flight (default: 1)")
      ->check(Between(1, 4096));
  command.add_option("--rate", flags.rate, "Or send at this mean rate, with Poisson arrivals")
      ->type_name("PER_SECOND")
      ->check(Between(0.01, 1e6))
      ->excludes("--concurrency");
  command.add_option("--seconds", flags.seconds, "How long to send")
      ->capture_default_str()
      ->check(Between(0.001, 86'400));
  return command;
}

absl::StatusOr<Client> Connect(const CommonFlags& flags) {
  const ClientOptions options{std::chrono::milliseconds(std::llround(flags.timeout_seconds * 1e3))};
  if (!flags.server.empty()) return ConnectSecurely(flags.server, flags.security, options);
  if (flags.models.empty()) {
    const bool needed = flags.method.empty() || flags.method == Name(Method::kAccurate);
    return EmbedStarter(
        {needed ? flags.backbone : std::string(kNoBackbone), ShowDownload(), PrintProblem},
        options);
  }
  return EmbedService(flags.models, options, [](const absl::Status& refusal) {
    PrintProblem(absl::StrCat("Passed over ", refusal.message()));
  });
}

// Fails once, rather than for every image, if the model lacks the method.
absl::StatusOr<v1::EstimateDepthRequest> BaseRequest(const v1::GetModelInfoResponse& info,
                                                     const CommonFlags& flags) {
  v1::EstimateDepthRequest request;
  request.set_fov_degrees(flags.fov_degrees.value_or(0));
  request.set_uncertainty(flags.uncertainty);
  if (flags.method.empty()) return request;
  for (const int method : info.methods()) {
    request.set_method(static_cast<v1::Method>(method));
    if (Name(request.method()) == flags.method) return request;
  }
  return absl::FailedPreconditionError(absl::StrCat("model version ", info.model_version(),
                                                    " has no method '", flags.method,
                                                    "'; `fathom info` says which it has, and why"));
}

int Main(int argc, char** argv) {
  CLI::App app("Turns photographs into depth in metres.", "fathom");
  app.footer("Example: fathom estimate photo.jpg --out depth/");
  app.require_subcommand(1);
  CommonFlags common;
  EstimateFlags estimate_flags;
  EvalFlags eval_flags;
  LoadFlags load_flags;
  const CLI::App& estimate = AddEstimate(app, common, estimate_flags);
  const CLI::App& eval = AddEval(app, common, eval_flags);
  const CLI::App& load = AddLoad(app, common, load_flags);
  AddCommand(app, "info", "Describes the model", "--server 127.0.0.1:50051", common);

  CLI::App& health = AddCommand(app, "health", "Exits with 0 if a server is ready",
                                "--server 127.0.0.1:50051", common);
  health.get_option("--server")->required();

  return RunProgram(
      app, argc, argv,
      [&]() -> absl::Status {
        ASSIGN_OR_RETURN(const Client client, Connect(common));
        if (health) return About(common.server, client.Ready());
        ASSIGN_OR_RETURN(const v1::GetModelInfoResponse model,
                         About(common.server, client.ModelInfo()));
        common.uncertainty |= !eval_flags.report.empty();
        ASSIGN_OR_RETURN(const v1::EstimateDepthRequest request, BaseRequest(model, common));
        const Context context{client, request, model, common.models, common.json};
        if (estimate) return RunEstimate(context, estimate_flags);
        if (eval) return RunEval(context, eval_flags);
        if (load) return RunLoad(context, load_flags);
        return RunInfo(context);
      },
      "FATHOM_CLIENT_");
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
