#include "engine/io/image/image.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <vector>

#include "engine/base/files.h"
#include "engine/io/image/camera_raw.h"
#include "engine/io/image/header.h"

namespace fathom {
namespace {

bool BeginsAsPicture(const fs::path& path) {
  std::string start(64, '\0');
  if (std::error_code unreadable; fs::is_regular_file(path, unreadable))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  // The TIFF and BMP signatures are too weak: many formats are TIFF containers, and any text may
  // begin with "BM".
  const std::string_view format = FormatOf(start);
  return !format.empty() && format != "TIFF" && format != "BMP";
}

}  // namespace

absl::StatusOr<Image> DecodeImage(std::string_view bytes, const DecodeOptions& options) {
  if (bytes.empty()) return absl::InvalidArgumentError("the image is empty");
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<Image> {
    ASSIGN_OR_RETURN(Raster raster, DecodeRaster(bytes, options));
    return RasterToImage(std::move(raster));
  });
}

Image WithCamera(Image image, const GivenCamera& given) {
  image.camera = given.Or(image.camera);
  return image;
}

bool HasImageExtension(const std::filesystem::path& path) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif",
                                       ".tiff", ".gif", ".bmp", ".heic", ".heif", ".hif", ".avif"});
  return std::ranges::count(kExtensions, Extension(path)) > 0;
}

std::vector<fs::path> ImagesAmong(std::vector<fs::path> files) {
  std::set<fs::path> taken;
  for (fs::path file : files) {
    if (!HasImageExtension(file)) continue;
    taken.insert(file);
    taken.insert(file.replace_extension());
  }
  std::erase_if(files, [&](const fs::path& file) {
    if (HasImageExtension(file)) return false;
    if (taken.contains(fs::path(file).replace_extension())) return true;
    // A raw file without a matching image is kept, so that it is reported and not silently skipped.
    return !HasCameraRawExtension(file) && !BeginsAsPicture(file);
  });
  return files;
}

}  // namespace fathom
