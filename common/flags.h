// Command-line flags and validators that several programs share.
#pragma once

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <CLI/CLI.hpp>

#include "common/camera_flags.h"
#include "engine/base/files.h"
#include "engine/dataset/depth_file.h"
#include "engine/model/model.h"

namespace fathom {

// Accepts a number from `min` to `max`. CLI11's own range checks let NaN through, and print
// their bounds to 300 digits.
inline CLI::Validator Between(double min, double max) {
  return {[=](const std::string& text) {
            double value = 0;
            const bool valid = absl::SimpleAtod(text, &value) && value >= min && value <= max;
            return valid ? "" : absl::StrCat(text, " is not a number from ", min, " to ", max);
          },
          ""};
}

// Rejects an empty value, so that an unset shell variable cannot silently select the starter model
// or turn off TLS.
inline CLI::Validator NotEmpty() {
  return {[](const std::string& text) { return text.empty() ? "it is empty" : ""; }, ""};
}

inline CLI::Option* AddPath(CLI::App& app, const std::string& name, fs::path& path,
                            const std::string& help) {
  return app.add_option(name, path, help)->type_name("FILE")->check(NotEmpty())->default_str("");
}

// Adds --tls-cert and --tls-key, which require each other. Returns the --tls-cert option.
inline CLI::Option* AddTlsCertFlags(CLI::App& app, fs::path& certificate, fs::path& key) {
  CLI::Option* option =
      AddPath(app, "--tls-cert", certificate, "This side's TLS certificate, in PEM");
  return option->needs(AddPath(app, "--tls-key", key, "Its private key")->needs(option));
}

inline void AddDepthScale(CLI::App& app, std::optional<double>& units, const std::string& help,
                          const std::string& name = "--depth-scale") {
  app.add_option(name, units, help)
      ->type_name("UNITS_PER_METRE")
      ->check(Between(kMinUnitsPerMetre, kMaxUnitsPerMetre));
}

inline void AddOverwrite(CLI::App& app, bool& overwrite) {
  app.add_flag("--overwrite", overwrite,
               "Also replace files that this command did not write, but never an input or a model");
}

inline void AddAllowMisaligned(CLI::App& app, bool& allow) {
  app.add_flag("--allow-misaligned", allow,
               "Go on if the depth maps seem mirrored, or not registered to the images");
}

// Adds a flag whose value is numbers with commas between, as in `form`. `take` is called for each
// use.
inline CLI::Option* AddNumbers(CLI::App& app, const std::string& name, const std::string& form,
                               const std::function<void(const std::vector<double>&)>& take,
                               const std::string& help) {
  const auto parse = [=](const std::string& text) {
    std::vector<double> numbers;
    bool valid = true;
    for (const std::string_view word : absl::StrSplit(text, ','))
      valid &= absl::SimpleAtod(word, &numbers.emplace_back()) && std::abs(numbers.back()) < 1e30;
    if (!valid || numbers.size() != std::ranges::count(form, ',') + 1)
      throw CLI::ValidationError(name, absl::StrCat(text, " is not the numbers ", form));
    take(numbers);
  };
  const auto parse_all = [=](const std::vector<std::string>& uses) {
    std::ranges::for_each(uses, parse);
  };
  return app.add_option_function<std::vector<std::string>>(name, parse_all, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

inline void AddCamera(CLI::App& app, CameraFlags& flags) {
  CLI::Option* fov = app.add_option("--fov", flags.given.fov_degrees,
                                    "Field of view across the upright images (default: from EXIF)")
                         ->type_name("DEGREES")
                         ->check(Between(kMinFovDegrees, kMaxFovDegrees));
  const auto take = [&flags](const std::vector<double>& k) {
    flags.given.calibration = CameraCalibration{{k[0], k[1], k[2], k[3]}};
  };
  CLI::Option* intrinsics = AddNumbers(app, "--intrinsics", "FX,FY,CX,CY", take,
                                       "Or the camera, in pixels of the upright images")
                                ->expected(1)
                                ->excludes(fov);
  AddPath(app, "--camera", flags.file, "Or a ROS or OpenCV calibration, with its distortion")
      ->excludes(fov)
      ->excludes(intrinsics);
}

inline CLI::Option* AddBackbone(CLI::App& app, std::string& source, const std::string& help) {
  source = kDefaultBackboneName;
  return app.add_option("--backbone", source, help)
      ->type_name("NAME|PATH|none")
      ->capture_default_str();
}

inline constexpr const char* kDatasetScaleHelp =
    "Units of the depth files (default: 1000 for 16-bit, 1 for float)";

}  // namespace fathom
