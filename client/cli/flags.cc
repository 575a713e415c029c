#include "client/cli/flags.h"

#include <absl/strings/str_split.h>

#include "common/flags.h"
#include "common/output_formats.h"
#include "engine/estimator.h"

namespace fathom {
namespace {

void AddRequestFlags(CLI::App& command, std::initializer_list<std::string_view> names,
                     CommonFlags& flags) {
  for (const std::string_view name : names) AddRequestFlag(command, name, flags.options);
}

void AddSecurity(CLI::App& command, Security& security) {
  command.add_flag("--tls", security.tls,
                   "Reach the server by TLS; the other --tls flags imply it");
  AddPath(command, "--tls-ca", security.files.authority, "Trust this authority, not the system's");
  AddTlsCertFlags(command, security.files.certificate, security.files.key);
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
    command.add_option("--threads", flags.threads, "The most cores that this process estimates on")
        ->check(Between(1, kMaxThreads))
        ->excludes("--server");
    AddCamera(command, flags.camera);
    AddRequestFlags(command, {"same-camera", "method", "quality"}, flags);
    if (name != "stereo") AddRequestFlags(command, {"uncertainty"}, flags);
  }
  return command;
}

void AddEvidenceFlags(CLI::App& command, fs::path& hint, CommonFlags& common) {
  command.option_defaults()->group("Evidence, in pixels of the upright images");
  AddPath(command, "--hint", hint, "Measured depth; in a folder, maps match images by stem")
      ->type_name("FILE|FOLDER");
  AddRequestFlag(command, "hint-scale", common.options)->needs("--hint");
  AddRequestFlags(command, {"point", "length", "camera-height"}, common);
}

// Rewrites SECONDS, MINUTES:SECONDS or HOURS:MINUTES:SECONDS as seconds. Returns an error message,
// or an empty string on success.
std::string ToSeconds(std::string& text) {
  const std::vector<std::string_view> parts = absl::StrSplit(text, ':');
  double seconds = 0;
  for (const std::string_view part : parts) {
    double value = 0;
    if (parts.size() > 3 || !absl::SimpleAtod(part, &value) || std::isnan(value) || value < 0 ||
        value > 1e7)
      return text + " is not a time such as 90, 1:30 or 0:01:30.5";
    seconds = 60 * seconds + value;
  }
  text = std::to_string(seconds);
  return "";
}

void AddVideoFlags(CLI::App& command, CommonFlags& common, VideoFlags& flags) {
  command.option_defaults()->group("For video");
  command.add_option("--start", flags.start_seconds, "Begin here, as in 90 or 1:30")
      ->type_name("TIME")
      ->transform(CLI::Validator(ToSeconds, ""));
  command.add_option("--end", flags.end_seconds, "And end here")
      ->type_name("TIME")
      ->transform(CLI::Validator(ToSeconds, ""));
  command.add_option("--crf", flags.crf, "The encoder's quality: lower is better and larger")
      ->capture_default_str()
      ->check(Between(0, 51));
  command.add_option("--preset", flags.preset, "The encoder's effort: slower is smaller")
      ->capture_default_str()
      ->transform(
          CLI::IsMember({"ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow"},
                        CLI::ignore_case));
  command
      .add_option("--codec", flags.codec, "Default: h264, or hevc for HDR and beyond 4096 pixels")
      ->transform(CLI::IsMember({"h264", "hevc"}, CLI::ignore_case));
  AddRequestFlags(command, {"key-interval", "unsteady"}, common);
}

void AddEstimate(CLI::App& app, CommonFlags& common, EstimateFlags& flags) {
  CLI::App& command = AddCommand(app, "estimate", "Writes the depth of photographs and videos",
                                 "photos/ --out depth/", common);
  std::vector<std::string> formats;
  for (const OutputFormat& format : OutputFormats()) {
    if (format.name != kUncertaintyFormat) formats.emplace_back(format.name);
  }
  formats.emplace_back(kGreyVideoFormat);
  command.add_option("IMAGE", flags.inputs, "Images, videos, or folders to walk")->required();
  command.add_option("--out", flags.out, "The folder to write to")->type_name("DIR")->required();
  command.add_option("--format", flags.formats, "Separated by commas (default: npy,preview)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(formats, CLI::ignore_case));
  AddRequestFlags(command, {"depth-scale"}, common);
  command.add_flag("--skip-existing", flags.skip_existing, "Pass over images that have results");
  AddOverwrite(command, common.overwrite);
  AddEvidenceFlags(command, flags.hint, common);
  AddVideoFlags(command, common, flags.video);
  command.add_flag("--videos", flags.videos,
                   "Also take the videos and animations in folders of images");
  command
      .add_flag("--sequence", flags.sequence,
                "Each folder's images are frames, in the order of their numbers")
      ->excludes("--start")
      ->excludes("--end");
  command.add_option("--frame-rate", flags.video.frame_rate, "Of a sequence's grey video")
      ->capture_default_str()
      ->check(Between(0.01, 1000));
}

void AddStereo(CLI::App& app, CommonFlags& common, StereoFlags& flags) {
  CLI::App& command = AddCommand(app, "stereo", "Converts photographs and videos to 3D",
                                 "film.mp4 --out 3d/", common);
  command.add_option("INPUT", flags.input, "An image, a video, or a folder to walk")->required();
  AddPath(command, "--out", flags.out,
          "A picture, a video, or a folder (default: beside the input)")
      ->type_name("FILE|DIR");
  AddRequestFlags(command, {"layout", "strength", "convergence", "sdr"}, common);
  command.add_flag("--skip-existing", flags.skip_existing, "Pass over inputs that have results");
  AddOverwrite(command, common.overwrite);
  command.option_defaults()->group("Your own depth");
  AddPath(command, "--depth", flags.depth, "A map, a grey video, or a folder of maps")
      ->type_name("FILE|FOLDER");
  AddDepthScale(command, flags.depth_units_per_metre,
                "Its units (default: 1000 for integers, 1 for floats)");
  command.get_option("--depth-scale")->needs("--depth");
  AddRequestFlag(command, "depth-is-grey", common.options)->needs("--depth");
  AddVideoFlags(command, common, flags.video);
  command.add_flag("--no-stereo-flag", flags.video.no_stereo_flag,
                   "Do not mark the video as stereo");
}

void AddEval(CLI::App& app, CommonFlags& common, EvalFlags& flags) {
  CLI::App& command = AddCommand(app, "eval", "Scores a model against measured depth",
                                 "recordings/test --models models", common);
  command.add_option("DATASET", flags.dataset, "A folder in any layout that fathom-train takes")
      ->required();
  AddDepthScale(command, flags.depth_units_per_metre, kDatasetScaleHelp);
  command.add_option("--report", flags.report, "Also write a page with pictures")
      ->type_name("FILE.html");
  command.add_flag("--eigen-crop", flags.eigen_crop, "Score only the window used for NYU");
  AddAllowMisaligned(command, flags.allow_misaligned);
  AddBagTopics(command, flags.topics);
  AddOverwrite(command, common.overwrite);
  command.option_defaults()->group("Evidence");
  const auto simulate = [&flags](const std::string& text) {
    const absl::StatusOr<Sensor> sensor = ParseSensor(text);
    if (!sensor.ok())
      throw CLI::ValidationError("--simulate", std::string(sensor.status().message()));
    flags.simulated = *sensor;
  };
  command
      .add_option_function<std::string>(
          "--simulate", simulate,
          "Take evidence from the truth: points:N, row, holes:SHARE, lowres:WxH or length")
      ->type_name("KIND");
  command.add_option("--outliers", flags.outlier_share, "Make this share of it grossly wrong")
      ->type_name("SHARE")
      ->check(Between(0, 1))
      ->needs("--simulate");
  AddRequestFlags(command, {"camera-height"}, common);
}

void AddLoad(CLI::App& app, CommonFlags& common, LoadFlags& flags) {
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
  AddEvidenceFlags(command, flags.hint, common);
}

}  // namespace

void AddCommands(CLI::App& app, CommandFlags& flags) {
  app.require_subcommand(1);
  AddEstimate(app, flags.common, flags.estimate);
  AddStereo(app, flags.common, flags.stereo);
  AddEval(app, flags.common, flags.eval);
  AddLoad(app, flags.common, flags.load);
  AddCommand(app, "info", "Describes the model", "--server 127.0.0.1:50051", flags.common);
  AddCommand(app, "health", "Exits with 0 if a server is ready", "--server 127.0.0.1:50051",
             flags.common)
      .get_option("--server")
      ->required();
}

}  // namespace fathom
