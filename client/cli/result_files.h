// Manages the output files of one input of `fathom estimate`, including those of earlier runs.
#pragma once

#include <cstdint>
#include <span>

#include "client/cli/output_names.h"
#include "engine/base/checksums.h"

namespace fathom {

struct InputChecksums {
  uint32_t image;
  uint32_t evidence;

  static InputChecksums Of(std::string_view image, const v1::Evidence& evidence) {
    return {Crc32c(image), Crc32c(evidence.SerializeAsString())};
  }
};

// The arguments outlive this object.
class ResultFiles {
 public:
  ResultFiles(const fs::path& image, const OutputName& name, std::span<const OutputFormat> formats,
              Outputs& outputs, int threads)
      : image_(image), name_(name), formats_(formats), outputs_(outputs), threads_(threads) {}

  // Returns whether every format has an unmodified result from these inputs.
  bool AreComplete(InputChecksums inputs) const;

  // Fails unless every file may be written.
  absl::Status Check() const;

  // Replaces the earlier results once all the new files are on disk, and then deletes stale
  // results. If a format can't hold the result, the other formats are still written, and an error
  // is returned.
  absl::Status Write(const Result& result, InputChecksums inputs) const;

 private:
  bool IsWanted(std::string_view format) const;
  absl::Status RemoveStale(const Origin& fresh) const;
  absl::Status RemoveStaleUncertainty() const;

  const fs::path& image_;
  const OutputName& name_;
  const std::span<const OutputFormat> formats_;
  Outputs& outputs_;
  const int threads_;
};

}  // namespace fathom
