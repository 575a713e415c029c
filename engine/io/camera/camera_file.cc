#include "engine/io/camera/camera_file.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

namespace fathom {
namespace {

// OpenCV's samples also store every corner that they detected.
constexpr int64_t kMaxFileBytes = 16 << 20;

// Returns the first of `keys` that the file has, or an empty field.
FileField Find(const FileFields& fields, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto found = fields.find(key); found != fields.end()) return found->second;
  }
  return {};
}

double Number(const FileFields& fields, std::initializer_list<std::string_view> keys) {
  const std::vector<double> numbers = Find(fields, keys).numbers;
  return numbers.empty() ? 0 : numbers.front();
}

absl::StatusOr<Intrinsics> ReadIntrinsics(const FileFields& fields) {
  const std::vector<double> k =
      Find(fields, {"cameramatrix", "k", "intrinsicmatrix", "mtx"}).numbers;
  if (k.size() != 9) {
    return absl::InvalidArgumentError(
        "it has no camera_matrix or K of nine numbers, so it is not a ROS or OpenCV calibration");
  }
  if (k[0] == 0) return absl::InvalidArgumentError("its fx is 0, so the camera is not calibrated");
  // Calibration may fit a slight skew, which moves no ray enough to matter.
  if (!(std::abs(k[1]) <= 0.01 * std::abs(k[0])) || k[3] != 0 || k[6] != 0 || k[7] != 0 ||
      k[8] != 1)
    return absl::InvalidArgumentError("its camera matrix is not [fx 0 cx, 0 fy cy, 0 0 1]");
  return Intrinsics{k[0], k[4], k[2], k[5]};
}

// Programs name the coefficients in many ways, and overlooking them would be a silent error.
absl::StatusOr<std::vector<double>> ReadCoefficients(const FileFields& fields) {
  for (const auto& [key, field] : fields) {
    const bool named = key == "d" || key == "dist" || key == "distortion" ||
                       key.starts_with("distcoef") || key.starts_with("distortioncoef");
    if (named && !absl::StrContains(key, '.')) return field.numbers;
  }
  const auto similar = fields.lower_bound("dist");
  for (auto field = similar; field != fields.end() && field->first.starts_with("dist"); ++field) {
    if (field->first != "distortionmodel")
      return absl::InvalidArgumentError(
          "its distortion must be a list named distortion_coefficients");
  }
  return std::vector<double>();
}

absl::StatusOr<LensModel> ReadLensModel(const FileFields& fields,
                                        std::span<const double> coefficients) {
  const std::string name =
      absl::AsciiStrToLower(Find(fields, {"distortionmodel", "cameramodel"}).text);
  if (name == "equidistant" || name == "fisheye") return LensModel::kFisheye;
  if (name == "plumb_bob" || name == "rational_polynomial" || name == "radtan")
    return LensModel::kBrownConrady;
  if (!name.empty() && name != "pinhole") {
    return absl::InvalidArgumentError(
        absl::StrCat("its distortion model is '", name,
                     "'; the supported ones are plumb_bob, rational_polynomial and equidistant"));
  }
  // OpenCV's calibration tutorial writes this flag.
  if (fields.contains("fisheyemodel")) {
    return Number(fields, {"fisheyemodel"}) != 0 ? LensModel::kFisheye : LensModel::kBrownConrady;
  }
  if (coefficients.size() == 4 && std::ranges::count(coefficients, 0) < 4) {
    return absl::InvalidArgumentError(
        "its four distortion coefficients could be a fisheye's or k1, k2, p1 and p2; add a "
        "distortion_model of equidistant or plumb_bob");
  }
  return LensModel::kBrownConrady;
}

absl::StatusOr<cv::Size> SizeOf(double width, double height) {
  RETURN_IF_ERROR(CheckRange("its image width", width, 0, 1e7));
  RETURN_IF_ERROR(CheckRange("its image height", height, 0, 1e7));
  return cv::Size(cvRound(width), cvRound(height));
}

absl::StatusOr<cv::Size> ReadSize(const FileFields& fields) {
  const std::vector<double> both = Find(fields, {"imagesize", "resolution"}).numbers;
  if (both.size() == 2) return SizeOf(both[0], both[1]);
  return SizeOf(Number(fields, {"imagewidth", "width"}), Number(fields, {"imageheight", "height"}));
}

// A ROS camera that sends only a region of its sensor still states the whole sensor's calibration.
absl::Status CropToRegion(const FileFields& fields, CameraCalibration& calibration) {
  ASSIGN_OR_RETURN(const cv::Size region,
                   SizeOf(Number(fields, {"roi.width"}), Number(fields, {"roi.height"})));
  if (region.empty()) return absl::OkStatus();
  calibration.size = region;
  calibration.intrinsics.cx -= Number(fields, {"roi.xoffset"});
  calibration.intrinsics.cy -= Number(fields, {"roi.yoffset"});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CameraCalibration> CalibrationOf(const FileFields& fields) {
  CameraCalibration calibration;
  ASSIGN_OR_RETURN(calibration.intrinsics, ReadIntrinsics(fields));
  ASSIGN_OR_RETURN(calibration.size, ReadSize(fields));
  ASSIGN_OR_RETURN(const std::vector<double> coefficients, ReadCoefficients(fields));
  ASSIGN_OR_RETURN(const LensModel model, ReadLensModel(fields, coefficients));
  ASSIGN_OR_RETURN(calibration.distortion, MakeDistortion(model, coefficients));
  RETURN_IF_ERROR(CropToRegion(fields, calibration));
  RETURN_IF_ERROR(GivenCamera{.calibration = calibration}.Check());
  return calibration;
}

absl::StatusOr<CameraCalibration> ParseCameraFile(std::string_view text) {
  ASSIGN_OR_RETURN(const FileFields fields, ParseFields(text));
  return CalibrationOf(fields);
}

absl::StatusOr<CameraCalibration> ReadCameraFile(const fs::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxFileBytes));
  return About(path.string(), ParseCameraFile(text));
}

}  // namespace fathom
