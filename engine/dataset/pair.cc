#include "engine/dataset/pair.h"

#include <cmath>

#include <absl/strings/str_format.h>

#include "engine/base/grids.h"
#include "engine/dataset/depth_file.h"
#include "engine/io/formats/encode.h"
#include "engine/stages/rectify/bars.h"
#include "engine/stages/rectify/crop.h"
#include "engine/stages/rectify/rectifier.h"

namespace fathom {
namespace {

// Rejects implausible intrinsics, such as those meant for another resolution. The principal point
// normally lies near the centre. A crop usually moves it along one axis, and only a change of
// resolution moves it far along both axes in proportion.
absl::Status CheckCalibration(const CameraCalibration& calibration, cv::Size size) {
  const Intrinsics& camera = calibration.intrinsics;
  const double across = 2 * camera.cx / size.width;
  const double down = 2 * camera.cy / size.height;
  if (calibration.size.empty() && across > 0 && down > 0 &&
      std::abs(std::log(across / down)) < 0.1 &&
      std::abs(std::log(across * down)) > 2 * std::log(1.2)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the image is %dx%d, and its cx and cy of %g and %g are for another resolution; give "
        "intrinsics in the image's pixels",
        size.width, size.height, camera.cx, camera.cy));
  }
  const GivenCamera given{.calibration = calibration};
  RETURN_IF_ERROR(given.Check());
  return given.CheckFits(size);
}

// Returns the camera of the image after its turn. Layouts that turn images have no distortion.
CameraCalibration TurnedCamera(CameraCalibration camera, int quarter_turns) {
  for (int turn = 0; turn < quarter_turns; ++turn) {
    const auto [fx, fy, cx, cy] = camera.intrinsics;
    camera.intrinsics = {fy, fx, camera.size.height - 1 - cy, cx};
    std::swap(camera.size.width, camera.size.height);
  }
  return camera;
}

bool HaveSameShape(cv::Size a, cv::Size b) {
  return std::abs(std::log(a.aspectRatio() / b.aspectRatio())) < 0.03;
}

// Returns a depth map that covers the whole image, with 0 in the letterbox bars. `depth` is assumed
// to cover the bars too, unless it has the aspect ratio of the picture between them.
absl::StatusOr<cv::Mat1f> FitToImage(const cv::Mat1f& depth, const Image& image, cv::Rect picture) {
  const cv::Size size = image.pixels.size();
  if (picture.size() == size) return AlignToImage(depth, image);
  const bool bare =
      HaveSameShape(depth.size(), picture.size()) && !HaveSameShape(depth.size(), size);
  ASSIGN_OR_RETURN(const cv::Mat1f upright,
                   AlignToImage(depth, bare ? Crop(image, picture) : image));
  const cv::Size whole_size =
      bare ? ScaleRect({{}, size}, picture.size(), upright.size()).size() : upright.size();
  cv::Mat1f whole = cv::Mat1f::zeros(whole_size);
  const cv::Rect inside = ScaleRect(picture, size, whole_size);
  // Rounding can make a map without bars one pixel larger or smaller than its destination.
  const cv::Rect source =
      bare ? cv::Rect({}, inside.size()) & cv::Rect({}, upright.size()) : inside;
  upright(source).copyTo(whole({inside.tl(), source.size()}));
  if (!cv::hasNonZero(whole))
    return absl::InvalidArgumentError("no pixel between its bars has a measurement");
  return whole;
}

}  // namespace

absl::StatusOr<std::string> ReadImageFile(const PairFiles& files) {
  ASSIGN_OR_RETURN(std::string bytes, files.read_image ? About(files.Name(), files.read_image())
                                                       : ReadPairFile(files.image));
  if (files.quarter_turns == 0) return bytes;
  ASSIGN_OR_RETURN(const Image stored, About(files.Name(), DecodeImage(bytes)));
  return EncodeImage(".bmp", Turned(stored.pixels, files.quarter_turns));
}

absl::StatusOr<Image> DecodePairImage(const PairFiles& files, std::string_view bytes,
                                      cv::Size enough) {
  ASSIGN_OR_RETURN(Image image, About(files.Name(), DecodeStill(bytes, {.enough = enough})));
  const GivenCamera camera = CameraOf(files);
  if (!camera.calibration) return image;
  RETURN_IF_ERROR(About(files.Name(), CheckCalibration(*camera.calibration, image.size())));
  return WithCamera(std::move(image), camera);
}

absl::StatusOr<Pair> ReadPair(const PairFiles& files, std::optional<double> depth_units_per_metre) {
  Pair pair;
  ASSIGN_OR_RETURN(pair.image_file, ReadImageFile(files));
  ASSIGN_OR_RETURN(const Image image, DecodePairImage(files, pair.image_file, kFrameGrid.size()));
  pair.frame = MakeFrame(image);
  pair.picture = FindPicture(image.pixels);
  ASSIGN_OR_RETURN(const PairDepth depth, ReadPairDepth(files, depth_units_per_metre));
  pair.units_per_metre = depth.units_per_metre;
  ASSIGN_OR_RETURN(pair.depth_m,
                   About(files.Name(), FitToImage(depth.metres, image, pair.picture)));
  return pair;
}

GivenCamera CameraOf(const PairFiles& files, const GivenCamera& given) {
  if (!given.empty() || !files.calibration) return given;
  return {.calibration = TurnedCamera(*files.calibration, files.quarter_turns)};
}

Pair Rectified(Pair pair) {
  const cv::Size size = pair.frame.image.pixels.size();
  const Image cropped = Crop(pair.frame.image, pair.picture);
  if (pair.picture.size() != size)
    pair.depth_m = pair.depth_m(ScaleRect(pair.picture, size, pair.depth_m.size())).clone();
  const Rectifier rectifier(cropped);
  pair.depth_m = rectifier.RectifyMeasured(pair.depth_m);
  pair.frame = MakeFrame(rectifier.Rectify(cropped));
  pair.picture = {{}, pair.frame.image.pixels.size()};
  return pair;
}

}  // namespace fathom
