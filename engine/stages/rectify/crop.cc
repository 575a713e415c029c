#include "engine/stages/rectify/crop.h"

#include <algorithm>

#include "engine/io/image/exif_camera.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/rectify/bars.h"

namespace fathom {

absl::StatusOr<Image> DecodeStill(std::string_view bytes, const DecodeOptions& options) {
  ASSIGN_OR_RETURN(Image image, DecodeImage(bytes, options));
  const cv::Size decoded = image.pixels.size();
  if (decoded == image.size() || FindPicture(image.pixels).size() == decoded) return image;
  image.pixels.release();
  return DecodeImage(bytes, {.max_pixels = options.max_pixels});
}

Image Crop(const Image& image, cv::Rect picture) {
  if (picture.size() == image.pixels.size()) return image;
  Image cropped = image;
  cropped.pixels = image.pixels(picture);
  cropped.camera = image.camera.Cropped(ScaleRect(picture, image.pixels.size(), image.size()));
  // A thin black border may be the camera's own, and hardly changes the field of view.
  const bool thin = picture.area() > 0.9 * image.pixels.total();
  const CameraSource source = image.camera.source;
  if (source == CameraSource::kUntrustedExif || (source == CameraSource::kExif && !thin))
    ReadExifCamera(cropped.size(), cropped);
  return cropped;
}

cv::Rect ScaleRect(cv::Rect part, cv::Size from, cv::Size to) {
  const auto scaled = [&](cv::Point point) {
    return cv::Point(cvRound(1.0 * point.x * to.width / from.width),
                     cvRound(1.0 * point.y * to.height / from.height));
  };
  const cv::Point start = scaled(part.tl());
  const cv::Point end = scaled(part.br());
  return {std::min(start.x, to.width - 1), std::min(start.y, to.height - 1),
          std::max(end.x - start.x, 1), std::max(end.y - start.y, 1)};
}

cv::Mat1f WithBars(const cv::Mat1f& plane, cv::Rect picture, cv::Size size, float value) {
  if (picture.size() == size || plane.empty()) return plane;
  const cv::Mat1f whole(size, value);
  cv::Mat1f inside = whole(picture);
  ResizePlaneInto(plane, inside);
  return whole;
}

}  // namespace fathom
