#include "client/cli/output_formats.h"

#include "engine/base/checksums.h"
#include "engine/formats/encode.h"
#include "engine/formats/mark.h"
#include "engine/formats/npy.h"
#include "engine/formats/preview.h"

namespace fathom {
namespace {

absl::Status Save(const absl::StatusOr<std::string>& bytes, const fs::path& path) {
  return bytes.ok() ? WriteFile(path, *bytes) : bytes.status();
}

absl::Status SaveNpy(const cv::Mat1f& values, const fs::path& path) {
  const std::string header = NpyHeader(values.size());
  return WriteFile(path,
                   std::array<std::string_view, 2>{header, BytesOf(values[0], values.total())});
}

absl::Status SavePng(absl::StatusOr<std::string> png, const fs::path& path) {
  return png.ok() ? WriteFile(path, MarkPng(*std::move(png))) : png.status();
}

}  // namespace

constexpr std::array<OutputFormat, 5> kOutputFormats = {{
    {"npy", ".npy", [](const Result& r, const fs::path& path) { return SaveNpy(r.depth_m, path); }},
    {"preview", ".preview.png",
     [](const Result& r, const fs::path& path) {
       return SavePng(EncodePreview(r.depth_m, RangeOf(r.depth_m)), path);
     }},
    {"png16", ".png",
     [](const Result& r, const fs::path& path) {
       return SavePng(EncodePng16(r.depth_m, r.png16_units_per_metre), path);
     }},
    {"exr", ".exr",
     [](const Result& r, const fs::path& path) { return Save(EncodeExr(r.depth_m), path); }},
    {"ply", ".ply",
     [](const Result& r, const fs::path& path) {
       return WriteFile(path, EncodePly(r.depth_m, r.image, r.camera));
     }},
}};

constexpr OutputFormat kUncertaintyFormat = {
    "uncertainty", ".uncertainty.npy",
    [](const Result& r, const fs::path& path) { return SaveNpy(r.uncertainty, path); }};

}  // namespace fathom
