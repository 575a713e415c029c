#pragma once

#include <atomic>

#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "client/cli/result_files.h"
#include "client/cli/scale_tally.h"

namespace fathom {

// Writes and counts the results of one run of `fathom estimate`. It is thread-safe, and its
// arguments must outlive it.
class EstimateBatch {
 public:
  EstimateBatch(Context context, const EstimateFlags& flags, const DepthMaps& hints);

  const Context& context() const { return context_; }
  const EstimateFlags& flags() const { return flags_; }
  const DepthMaps& hints() const { return hints_; }
  // These are the formats of single images, and so lack the grey video.
  const std::vector<OutputFormat>& formats() const { return formats_; }

  ResultFiles FilesOf(const fs::path& image, const OutputName& name) const {
    return {image, name, formats_, context_.outputs, context_.threads};
  }

  // Counts and prints a result that has been written. `more` holds any further JSON.
  void Report(const fs::path& image, const OutputName& name, const v1::EstimateDepthResponse& reply,
              const nlohmann::ordered_json& more = nlohmann::ordered_json::object());
  void ReportFilm(const Film& film, const FilmReport& report) const;
  void Skip() { ++skipped_; }
  // Reports the failure of `work`, if it fails or throws.
  void Try(absl::FunctionRef<absl::Status()> work);

  absl::Status Finish() const;

 private:
  Context context_;
  const EstimateFlags& flags_;
  const DepthMaps& hints_;
  std::vector<OutputFormat> formats_;
  ScaleTally scales_;
  std::atomic<int> done_ = 0;
  std::atomic<int> changed_ = 0;
  std::atomic<int> skipped_ = 0;
  std::atomic<int> failed_ = 0;
};

}  // namespace fathom
