#include "client/cli/flags.h"

#include <absl/strings/str_split.h>

#include "client/cli/output_formats.h"
#include "common/flags.h"
#include "engine/model/method.h"
#include "engine/stream/depth_stream.h"

namespace fathom {
namespace {

// Adds a flag that selects an enum value. `names` must list the enum's values in order.
template <class Enum>
void AddChoice(CLI::App& command, const std::string& flag, auto& choice,
               std::span<const std::string_view> names, const std::string& help) {
  const auto choose = [&choice, names](const std::string& name) {
    choice = static_cast<Enum>(std::ranges::find(names, name) - names.begin());
  };
  command.add_option_function<std::string>(flag, choose, help)
      ->transform(
          CLI::IsMember(std::vector<std::string>(names.begin(), names.end()), CLI::ignore_case));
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
    AddCamera(command, flags.camera);
    command.add_flag("--same-camera", flags.same_camera,
                     "The images are whole frames from the camera that the model was trained on");
    if (name != "stereo")
      command.add_flag("--uncertainty", flags.uncertainty, "Also ask for each pixel's uncertainty");
    AddChoice<Method>(command, "--method", flags.method, kMethodNames,
                      "Default: the best that the model holds");
    AddChoice<Quality>(command, "--quality", flags.quality, kQualityNames,
                       absl::StrCat("Trades time for detail in accurate. Default: ",
                                    name == "stereo" ? "high, or medium for a video" : "medium"));
  }
  return command;
}

void AddCameraHeight(CLI::App& command, Measurements& measurements) {
  command
      .add_option("--camera-height", measurements.camera_height_m,
                  "The lens's height above flat ground")
      ->type_name("METRES");
}

void AddEvidenceFlags(CLI::App& command, HintFlags& hint, Measurements& measurements) {
  command.option_defaults()->group("Evidence, in pixels of the upright images");
  AddPath(command, "--hint", hint.path, "Measured depth; in a folder, maps match images by stem")
      ->type_name("FILE|FOLDER");
  AddDepthScale(command, hint.units_per_metre, kDatasetScaleHelp, "--hint-scale");
  command.get_option("--hint-scale")->needs("--hint");
  const auto add_point = [&measurements](const std::vector<double>& n) {
    measurements.points.push_back({cv::Point2d(n[0], n[1]), static_cast<float>(n[2])});
  };
  AddNumbers(command, "--point", "X,Y,METRES", add_point, "The depth at a pixel; may be repeated");
  const auto add_length = [&measurements](const std::vector<double>& n) {
    measurements.lengths.push_back(
        {cv::Point2d(n[0], n[1]), cv::Point2d(n[2], n[3]), static_cast<float>(n[4])});
  };
  AddNumbers(command, "--length", "X1,Y1,X2,Y2,METRES", add_length,
             "The distance between two pixels' surfaces; may be repeated");
  AddCameraHeight(command, measurements);
}

void AddEstimate(CLI::App& app, CommonFlags& common, EstimateFlags& flags) {
  CLI::App& command = AddCommand(app, "estimate", "Writes the depth of photographs",
                                 "photos/ --out depth/", common);
  std::vector<std::string> formats;
  for (const OutputFormat& format : OutputFormats()) {
    if (format.name != kUncertaintyFormat) formats.emplace_back(format.name);
  }
  command.add_option("IMAGE", flags.inputs, "Images, or folders to walk")->required();
  command.add_option("--out", flags.out, "The folder to write to")->type_name("DIR")->required();
  command.add_option("--format", flags.formats, "Separated by commas (default: npy,preview)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(formats, CLI::ignore_case));
  AddDepthScale(command, flags.png16_units_per_metre, "Units of png16 (default: 1000)");
  command.add_flag("--skip-existing", flags.skip_existing, "Pass over images that have results");
  AddOverwrite(command, common.overwrite);
  AddEvidenceFlags(command, flags.hint, common.measurements);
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

void AddVideoFlags(CLI::App& command, StereoFlags& flags) {
  command.option_defaults()->group("For video");
  command.add_option("--start", flags.start_seconds, "Convert from here, as in 90 or 1:30")
      ->type_name("TIME")
      ->transform(CLI::Validator(ToSeconds, ""));
  command.add_option("--end", flags.end_seconds, "And up to here")
      ->type_name("TIME")
      ->transform(CLI::Validator(ToSeconds, ""));
  command.add_option("--crf", flags.crf, "H.264's quality: lower is better and larger")
      ->capture_default_str()
      ->check(Between(0, 51));
  command.add_option("--preset", flags.preset, "H.264's effort: slower is smaller")
      ->capture_default_str()
      ->transform(
          CLI::IsMember({"ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow"},
                        CLI::ignore_case));
  command
      .add_option_function<int>(
          "--key-interval", [&](int frames) { flags.stream.set_key_interval(frames); },
          absl::StrCat("Frames for each run of accurate's backbone (default: ",
                       StreamOptions().key_interval, ")"))
      ->check(Between(1, kMaxKeyInterval));
  command.add_flag_callback(
      "--unsteady", [&] { flags.stream.set_unsteady(true); }, "Do not smooth depth over time");
}

void AddStereo(CLI::App& app, CommonFlags& common, StereoFlags& flags) {
  CLI::App& command = AddCommand(app, "stereo", "Converts a photograph or a video to 3D",
                                 "film.mp4 --out film_LRF_Full_SBS.mp4", common);
  command.add_option("FILE", flags.input, "An image or a video")->required();
  command.add_option("--out", flags.out, "A .jpg or .png; for a video, an .mp4, .mov or .mkv")
      ->type_name("FILE")
      ->required();
  AddChoice<Layout>(command, "--layout", flags.stereo.layout, kLayoutNames, "Default: sbs");
  command
      .add_option("--strength", flags.stereo.strength_percent,
                  "Parallax from near to far, in percent of the width")
      ->capture_default_str()
      ->check(Between(0, kMaxStrengthPercent));
  command
      .add_option("--convergence", flags.stereo.convergence,
                  "What lies on the screen: 0 is the farthest, and 1 the nearest")
      ->capture_default_str()
      ->check(Between(0, 1));
  AddOverwrite(command, common.overwrite);
  AddVideoFlags(command, flags);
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
  AddCameraHeight(command, common.measurements);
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
  AddEvidenceFlags(command, flags.hint, common.measurements);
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
