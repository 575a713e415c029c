// The files of one input of `fathom estimate`, across runs.
#pragma once

#include <cstdint>
#include <span>

#include "client/cli/output_names.h"

namespace fathom {

// The arguments outlive this object.
class ResultFiles {
 public:
  ResultFiles(const fs::path& image, const OutputName& name, std::span<const OutputFormat> formats,
              Outputs& outputs)
      : image_(image), name_(name), formats_(formats), outputs_(outputs) {}

  // Whether every format has an unchanged result of an image with this checksum.
  bool AreComplete(uint32_t image_crc32c) const;

  // Fails unless every file may be written.
  absl::Status Check() const;

  // Replaces the earlier results only once all the new ones are on the disk, and then deletes those
  // that no longer match. A format that can't hold the result is an error, and the rest are
  // written.
  absl::Status Write(const Result& result, uint32_t image_crc32c) const;

 private:
  bool IsWanted(std::string_view format) const;
  absl::Status RemoveStale(const Origin& fresh) const;
  absl::Status RemoveStaleUncertainty() const;

  const fs::path& image_;
  const OutputName& name_;
  const std::span<const OutputFormat> formats_;
  Outputs& outputs_;
};

}  // namespace fathom
