#include "engine/io/image/raster.h"

#include <algorithm>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "engine/io/image/exif_camera.h"

namespace fathom {
namespace {

// Middle grey hides neither dark nor light objects, and is taken neither for night nor for sky.
constexpr int kBackdrop = 128;
constexpr int kBandPixels = 1 << 16;  // Bands of this size keep temporaries in the CPU cache.

struct Layers {
  cv::Mat colour;
  cv::Mat1b opacity;  // Empty if every pixel is opaque.
};

Layers Separate(const cv::Mat& samples, const Raster& raster) {
  if (raster.alpha == Alpha::kNone) return {samples};
  const double opaque = (1 << raster.colour.bits) - 1;
  std::vector<cv::Mat> channels;
  cv::split(samples, channels);
  const cv::Mat alpha = channels.back();
  channels.pop_back();
  Layers layers;
  if (cv::hasNonZero(alpha < opaque)) {
    alpha.convertTo(layers.opacity, CV_8U, 255 / opaque);
    for (cv::Mat& channel : channels) {
      if (raster.alpha == Alpha::kPremultiplied) cv::divide(channel, alpha, channel, opaque);
      // Transparent pixels are zeroed, so that hidden highlights do not affect tone mapping.
      channel.setTo(0, layers.opacity == 0);
    }
  }
  cv::merge(channels, layers.colour);
  return layers;
}

void LayOverBackdrop(const cv::Mat1b& opacity, cv::Mat3b& pixels) {
  for (int y = 0; y < opacity.rows; ++y) {
    const uint8_t* alpha = opacity[y];
    cv::Vec3b* row = pixels[y];
    for (int x = 0; x < opacity.cols; ++x) {
      for (uint8_t& value : row[x].val)
        value = (value * alpha[x] + kBackdrop * (255 - alpha[x]) + 127) / 255;
    }
  }
}

// Returns a regular subsample of the image for measuring highlights. One pixel is enough if the
// image can't be HDR.
cv::Mat Preview(const Raster& raster) {
  const cv::Mat& samples = raster.samples;
  const int side = raster.colour.icc.empty() && raster.colour.transfer == kTransferSrgb ? 1 : 48;
  cv::Mat preview(side, side, samples.type());
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      std::copy_n(samples.ptr(int64_t{y} * samples.rows / side, int64_t{x} * samples.cols / side),
                  samples.elemSize(), preview.ptr(y, x));
    }
  }
  return Separate(preview, raster).colour;
}

absl::StatusOr<cv::Mat3b> Flatten(const Raster& raster) {
  const cv::Mat& samples = raster.samples;
  ASSIGN_OR_RETURN(const ColourConverter convert, ConverterToSrgb(raster.colour, Preview(raster)));
  if (!convert && raster.alpha == Alpha::kNone) return cv::Mat3b(samples);
  cv::Mat3b pixels(samples.size());
  const int band_rows = kBandPixels / samples.cols + 1;
  for (int y = 0; y < samples.rows; y += band_rows) {
    const cv::Range rows(y, std::min(y + band_rows, samples.rows));
    const Layers layers = Separate(samples.rowRange(rows), raster);
    cv::Mat3b band = pixels.rowRange(rows);
    convert ? convert(layers.colour, band) : layers.colour.copyTo(band);
    LayOverBackdrop(layers.opacity, band);
  }
  return pixels;
}

}  // namespace

Raster WithAlphaOrPadding(const cv::Mat4b& pixels) {
  const double alpha = cv::sum(pixels)[3];
  if (alpha > 0 && alpha < 255.0 * pixels.total()) return {pixels, Alpha::kStraight};
  Raster raster;
  cv::cvtColor(pixels, raster.samples, cv::COLOR_BGRA2BGR);
  return raster;
}

absl::StatusOr<Image> RasterToImage(Raster raster) {
  Image image{.exif = raster.exif, .frames = raster.frames};
  ASSIGN_OR_RETURN(image.pixels, Flatten(raster));
  raster.samples.release();
  image.camera.size = raster.size.empty() ? image.pixels.size() : raster.size;
  if (!raster.upright) {
    image.pixels = raster.exif.Upright(image.pixels);
    image.camera.size = raster.exif.Upright(image.size());
  }
  // A declared crop keeps the focal length of the frame that it was cut from.
  if (!raster.uncropped.empty()) ReadExifCamera(raster.uncropped, image);
  if (!image.camera.known()) ReadExifCamera(image.size(), image);
  return image;
}

}  // namespace fathom
