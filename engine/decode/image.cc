#include "engine/decode/image.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <vector>

#include <opencv2/imgcodecs.hpp>

#include "engine/base/files.h"
#include "engine/decode/header.h"
#include "engine/decode/heif.h"
#include "engine/decode/jpeg.h"
#include "engine/decode/lens.h"
#include "engine/decode/tiff.h"
#include "engine/formats/buffer.h"

namespace fathom {
namespace {

absl::StatusOr<Image> DecodeWithOpenCv(std::string_view bytes, const DecodeOptions& options) {
  std::string copy;
  ASSIGN_OR_RETURN(bytes, Screened(bytes, options.max_pixels, copy));
  std::vector<int> kinds;
  std::vector<cv::Mat> metadata;
  Image image;
  image.pixels = cv::imdecodeWithMetadata(AsBuffer(bytes), kinds, metadata,
                                          cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
  if (image.pixels.empty()) {
    return absl::InvalidArgumentError(absl::StrCat("damaged or truncated ", FormatOf(bytes),
                                                   ", or its samples are not 8- or 16-bit"));
  }
  image.size = image.pixels.size();
  for (size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] == cv::IMAGE_METADATA_EXIF) {
      image.exif = ParseExif({metadata[i].ptr<char>(), metadata[i].total()});
    }
  }
  return image;
}

bool BeginsAsPicture(const fs::path& path) {
  std::string start(64, '\0');
  if (std::error_code unreadable; fs::is_regular_file(path, unreadable))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  // Cameras' raw files begin as TIFF does, and any text may begin with "BM".
  const std::string_view format = FormatOf(start);
  return !format.empty() && format != "TIFF" && format != "BMP";
}

}  // namespace

absl::StatusOr<Image> DecodeImage(std::string_view bytes, const DecodeOptions& options) {
  if (bytes.empty()) return absl::InvalidArgumentError("the image is empty");
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<Image> {
    if (IsHeif(bytes)) {
      ASSIGN_OR_RETURN(Image image, DecodeHeif(bytes, options));
      ReadExifLens(image.size, image);
      return image;
    }
    ASSIGN_OR_RETURN(Image image,
                     IsJpeg(bytes) ? DecodeJpeg(bytes, options) : DecodeWithOpenCv(bytes, options));
    image.pixels = image.exif.Upright(image.pixels);
    image.size = image.exif.Upright(image.size);
    if (IsTiff(bytes))
      image.exif.orientation = ReadTiffHeader(bytes).orientation;  // OpenCV has turned it.
    ReadExifLens(image.size, image);
    return image;
  });
}

bool HasImageExtension(const std::filesystem::path& path) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif",
                                       ".tiff", ".bmp", ".heic", ".heif", ".hif", ".avif"});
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
    return !HasImageExtension(file) &&
           (taken.contains(fs::path(file).replace_extension()) || !BeginsAsPicture(file));
  });
  return files;
}

}  // namespace fathom
