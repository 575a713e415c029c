// Command-line flags and validators that several programs share.
#pragma once

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <CLI/CLI.hpp>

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

inline void AddBagTopics(CLI::App& app, BagTopics& topics) {
  const auto add = [&](const std::string& flag, std::string& topic, const std::string& what) {
    app.add_option(flag, topic, "The topic of " + what + " in a ROS bag, if several could be meant")
        ->type_name("TOPIC");
  };
  add("--image-topic", topics.image, "images");
  add("--depth-topic", topics.depth, "aligned depth");
  add("--camera-info-topic", topics.camera_info, "the images' camera");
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
