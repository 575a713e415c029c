#include "client/cli/output_formats.h"

#include "engine/formats/encode.h"
#include "engine/formats/npy.h"

namespace fathom {
namespace {

absl::Status Save(const absl::StatusOr<std::string>& bytes, const fs::path& path) {
  return bytes.ok() ? WriteFile(path, *bytes) : bytes.status();
}

absl::Status WriteNpy(const cv::Mat1f& values, const OutputSettings& /*settings*/,
                      const fs::path& path) {
  const std::string header = NpyHeader(values.size());
  return WriteFile(path, std::array<std::string_view, 2>{
                             header, {values.ptr<char>(), values.total() * sizeof(float)}});
}

absl::Status WritePreview(const cv::Mat1f& depth_m, const OutputSettings& /*settings*/,
                          const fs::path& path) {
  return Save(EncodePreview(depth_m), path);
}

absl::Status WritePng16(const cv::Mat1f& depth_m, const OutputSettings& settings,
                        const fs::path& path) {
  return Save(EncodePng16(depth_m, settings.png16_units_per_metre), path);
}

absl::Status WriteExr(const cv::Mat1f& depth_m, const OutputSettings& /*settings*/,
                      const fs::path& path) {
  return Save(EncodeExr(depth_m), path);
}

}  // namespace

constexpr std::array<OutputFormat, 4> kOutputFormats = {{
    {"npy", ".npy", WriteNpy},
    {"preview", kPreviewSuffix, WritePreview},
    {"png16", ".png", WritePng16},
    {"exr", ".exr", WriteExr},
}};

}  // namespace fathom
