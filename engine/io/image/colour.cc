#include "engine/io/image/colour.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <lcms2.h>
#include <opencv2/imgproc.hpp>

#include "engine/base/statistics.h"

namespace fathom {
namespace {

constexpr double kWhiteNits = 203;  // HDR's reference white, by ITU-R BT.2408.
constexpr double kHlgPeakNits = 1000;
constexpr int kLightSteps = 8191;  // This many linear steps resolve each of sRGB's darkest levels.

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Curve = std::function<double(double)>;

double SrgbToLight(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

// The PQ and HLG curves are those of ITU-R BT.2100.
double PqToLight(double value) {
  const double root = std::pow(value, 32.0 / 2523);
  const double ratio = std::max(root - 107.0 / 128, 0.0) / (2413.0 / 128 - 2392.0 / 128 * root);
  return 10000 / kWhiteNits * std::pow(ratio, 8192.0 / 1305);
}

double HlgToSceneLight(double value) {
  if (value <= 0.5) return value * value / 3;
  return (std::exp((value - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

absl::StatusOr<Curve> CurveOf(const ColourSpace& space) {
  const auto power = [](double gamma) { return [=](double x) { return std::pow(x, gamma); }; };
  if (space.gamma > 0) return power(space.gamma);
  if (space.transfer == kTransferPq) return PqToLight;
  if (space.transfer == kTransferHlg) return HlgToSceneLight;
  if (space.transfer == 5) return power(2.8);
  if (space.transfer == 8) return power(1);
  // Image viewers treat television and unspecified transfer functions as sRGB, so we do too.
  if (std::ranges::count(std::array{0, 1, 2, 4, 6, 7, 11, 12, 13, 14, 15}, space.transfer) > 0)
    return SrgbToLight;
  return absl::InvalidArgumentError(absl::StrCat("its transfer function, number ", space.transfer,
                                                 " of H.273, is not supported; save it as sRGB"));
}

// Returns the matrix from linear BGR to XYZ, given the xy chromaticities of red, green, blue and
// white.
cv::Matx33d ToXyz(const std::array<double, 8>& xy) {
  const cv::Matx33d colours(xy[4], xy[2], xy[0], xy[5], xy[3], xy[1], 1 - xy[4] - xy[5],
                            1 - xy[2] - xy[3], 1 - xy[0] - xy[1]);
  const cv::Vec3d white = cv::Vec3d(xy[6], xy[7], 1 - xy[6] - xy[7]) / xy[7];
  return colours * cv::Matx33d::diag(colours.inv() * white);
}

absl::StatusOr<cv::Matx33d> MatrixOf(int primaries) {
  constexpr std::array kSrgb = {0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329};
  constexpr std::array kNtsc = {0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3127, 0.329};
  // DCI-P3 (code 11) has a greener white, but the eye adapts to it, so it is treated as Display P3.
  constexpr std::array kP3 = {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329};
  const std::map<int, std::array<double, 8>> known = {
      {0, kSrgb},
      {1, kSrgb},
      {2, kSrgb},
      {5, {0.64, 0.33, 0.29, 0.6, 0.15, 0.06, 0.3127, 0.329}},
      {6, kNtsc},
      {7, kNtsc},
      {9, {0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329}},
      {11, kP3},
      {12, kP3}};
  if (known.contains(primaries)) return ToXyz(kSrgb).inv() * ToXyz(known.at(primaries));
  return absl::InvalidArgumentError(absl::StrCat("its colour primaries, number ", primaries,
                                                 " of H.273, are not supported; save it as sRGB"));
}

// Converts colours with a tone curve per channel followed by a matrix. This model covers nearly
// every photograph's colour space, and is far quicker to set up than a Little CMS transform.
class MatrixShaper {
 public:
  MatrixShaper(const std::array<Curve, 3>& curves, const cv::Matx33d& matrix,
               const ColourSpace& space)
      : matrix_(matrix), hlg_(space.transfer == kTransferHlg) {
    const int levels = 1 << space.bits;
    const double black = space.full_range ? 0 : levels / 16;
    const double white = space.full_range ? levels - 1 : levels / 256 * 235;
    for (int channel = 0; channel < 3; ++channel) {
      for (int level = 0; level < levels; ++level) {
        const double light = curves[channel](std::clamp((level - black) / (white - black), 0., 1.));
        light_[channel].push_back(light > 0 ? std::min(light, 100.0) : 0);
      }
    }
  }

  // The comparison is loose, because sRGB profiles differ in rounding and some use a plain 2.2
  // gamma.
  bool IsSrgb() const {
    if (hlg_ || cv::norm(matrix_ - cv::Matx33f::eye(), cv::NORM_INF) > 0.01) return false;
    for (const std::vector<float>& light : light_) {
      for (const int part : {0, 1, 2, 3, 4, 5, 6, 7, 8}) {
        const int level = (light.size() - 1) * part / 8;
        if (std::abs(light[level] - SrgbToLight(level / (light.size() - 1.0))) > 0.01) return false;
      }
    }
    return true;
  }

  // Sets the tone curve's peak to the 99th percentile of brightness. The brightest 1% may clip,
  // because otherwise one lamp would dim the whole image.
  void FitHighlights(const cv::Mat_<cv::Vec3w>& preview) {
    std::vector<float> highest;
    for (const cv::Vec3w& pixel : preview) highest.push_back(Highest(Light(pixel)));
    peak_ = std::max<float>(Quantile(std::move(highest), 0.99), 1);
  }

  void operator()(const cv::Mat& samples, cv::Mat3b srgb) const {
    cv::Mat bgr = samples;
    if (samples.channels() == 1) cv::cvtColor(samples, bgr, cv::COLOR_GRAY2BGR);
    bgr.depth() == CV_8U ? Convert<cv::Vec3b>(bgr, srgb) : Convert<cv::Vec3w>(bgr, srgb);
  }

 private:
  static float Highest(const cv::Vec3f& light) { return std::max({light[0], light[1], light[2]}); }

  static std::array<uint8_t, kLightSteps + 1> SrgbLevels() {
    std::array<uint8_t, kLightSteps + 1> levels{};
    for (int step = 0, level = 0; step <= kLightSteps; ++step) {
      while (SrgbToLight((level + 0.5) / 255) * kLightSteps < step) ++level;
      levels[step] = level;
    }
    return levels;
  }

  // Converts a pixel to linear sRGB, in which white is 1.
  template <class Pixel>
  cv::Vec3f Light(const Pixel& pixel) const {
    const auto of = [&](int channel) {
      return light_[channel][std::min<size_t>(pixel[channel], light_[channel].size() - 1)];
    };
    cv::Vec3f light(of(0), of(1), of(2));
    // HLG holds the scene's light, and a display raises its luminance to the power 1.2.
    if (hlg_)
      light *= kHlgPeakNits / kWhiteNits * std::pow(light.dot({0.0593f, 0.678f, 0.2627f}), 0.2f);
    return matrix_ * light;
  }

  // Compresses the range from the knee to the peak to below white with Reinhard's curve, preserving
  // hue. A peak of 1 changes nothing.
  cv::Vec3f ToneMapped(const cv::Vec3f& light) const {
    constexpr float kKnee = 0.5f;
    const float highest = Highest(light);
    if (peak_ == 1 || highest <= kKnee) return light;
    const float over = (highest - kKnee) / (1 - kKnee);
    const float limit = (peak_ - kKnee) / (1 - kKnee);
    const float mapped = over * (1 + over / (limit * limit)) / (1 + over);
    return light * ((kKnee + (1 - kKnee) * mapped) / highest);
  }

  template <class Pixel>
  void Convert(const cv::Mat& samples, cv::Mat3b& srgb) const {
    static const auto kLevels = SrgbLevels();
    for (int y = 0; y < samples.rows; ++y) {
      const auto* from = samples.ptr<Pixel>(y);
      cv::Vec3b* to = srgb[y];
      for (int x = 0, width = samples.cols; x < width; ++x) {
        const cv::Vec3f light = ToneMapped(Light(from[x]));
        for (int channel = 0; channel < 3; ++channel)
          to[x][channel] =
              kLevels[std::clamp(cvRound(light[channel] * kLightSteps), 0, kLightSteps)];
      }
    }
  }

  std::array<std::vector<float>, 3> light_;  // Linear light, by channel and sample value.
  cv::Matx33f matrix_;
  bool hlg_;
  float peak_ = 1;
};

// Returns the matrix from linear BGR to XYZ, the ICC profile connection space.
std::optional<cv::Matx33d> Colorants(cmsHPROFILE profile) {
  cv::Matx33d matrix;
  for (int column = 0;
       const auto tag : {cmsSigBlueColorantTag, cmsSigGreenColorantTag, cmsSigRedColorantTag}) {
    const auto* xyz = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile, tag));
    if (xyz == nullptr) return std::nullopt;
    matrix(0, column) = xyz->X;
    matrix(1, column) = xyz->Y;
    matrix(2, column++) = xyz->Z;
  }
  return matrix;
}

std::optional<MatrixShaper> ShaperOf(cmsHPROFILE profile, const ColourSpace& space) {
  static const cv::Matx33d kToSrgb =
      Colorants(Profile(cmsCreate_sRGBProfile(), cmsCloseProfile).get())
          .value_or(cv::Matx33d())
          .inv();
  const bool grey = cmsGetColorSpace(profile) == cmsSigGrayData;
  std::array<Curve, 3> curves;
  for (int channel = 0; const auto tag : {cmsSigBlueTRCTag, cmsSigGreenTRCTag, cmsSigRedTRCTag}) {
    const auto* curve =
        static_cast<const cmsToneCurve*>(cmsReadTag(profile, grey ? cmsSigGrayTRCTag : tag));
    if (curve == nullptr) return std::nullopt;
    curves[channel++] = [curve](double value) { return cmsEvalToneCurveFloat(curve, value); };
  }
  if (grey) return MatrixShaper(curves, cv::Matx33d::eye(), space);
  const std::optional<cv::Matx33d> colorants = Colorants(profile);
  if (!colorants) return std::nullopt;
  return MatrixShaper(curves, kToSrgb * *colorants, space);
}

// Returns a converter for a profile based on lookup tables, such as a printer's. Returns null if
// the profile does not fit the samples.
ColourConverter TableConverter(cmsHPROFILE profile, int channels, int bits) {
  const Profile target(cmsCreate_sRGBProfile(), cmsCloseProfile);
  const std::map<int, cmsUInt32Number> formats = {
      {1, TYPE_GRAY_16}, {3, TYPE_BGR_16}, {4, TYPE_CMYK_16}};
  cmsHTRANSFORM made =
      cmsCreateTransform(profile, formats.at(channels), target.get(), TYPE_BGR_8,
                         INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_BLACKPOINTCOMPENSATION);
  if (made == nullptr) return nullptr;
  const std::shared_ptr<void> transform(made, cmsDeleteTransform);
  return [transform, bits](const cv::Mat& samples, cv::Mat3b srgb) {
    cv::Mat deep;
    samples.convertTo(deep, CV_16U, 65535.0 / ((1 << bits) - 1));
    for (int y = 0; y < deep.rows; ++y)
      cmsDoTransform(transform.get(), deep.ptr(y), srgb.ptr(y), deep.cols);
  };
}

// Returns a converter that changes only the bit depth and the channels. CMYK inks are treated as
// ideal filters.
ColourConverter PlainConverter(int channels, int bits) {
  if (channels == 3 && bits == 8) return nullptr;
  return [bits](const cv::Mat& samples, cv::Mat3b srgb) {
    cv::Mat bytes;
    samples.convertTo(bytes, CV_8U, 255.0 / ((1 << bits) - 1));
    if (bytes.channels() == 1) {
      cv::cvtColor(bytes, srgb, cv::COLOR_GRAY2BGR);
    } else if (bytes.channels() == 3) {
      bytes.copyTo(srgb);
    } else {
      const cv::Mat4b clear = ~bytes;
      std::transform(clear.begin(), clear.end(), srgb.begin(), [](const cv::Vec4b& pixel) {
        return cv::Vec3b(cv::Vec3f(pixel[2], pixel[1], pixel[0]) * (pixel[3] / 255.0f));
      });
    }
  };
}

absl::StatusOr<ColourConverter> CodedConverter(const ColourSpace& space, const cv::Mat& preview) {
  ASSIGN_OR_RETURN(const Curve curve, CurveOf(space));
  ASSIGN_OR_RETURN(const cv::Matx33d matrix, MatrixOf(space.primaries));
  MatrixShaper shaper({curve, curve, curve}, matrix, space);
  if (shaper.IsSrgb()) return PlainConverter(preview.channels(), space.bits);
  if (IsHdr(space.transfer)) {
    cv::Mat bgr = preview;
    if (preview.channels() == 1) cv::cvtColor(preview, bgr, cv::COLOR_GRAY2BGR);
    shaper.FitHighlights(bgr);
  }
  return shaper;
}

}  // namespace

absl::StatusOr<ColourConverter> ConverterToSrgb(const ColourSpace& space, const cv::Mat& preview) {
  const int channels = preview.channels();
  const bool inks = channels == 4;
  const Profile profile(space.icc.empty() || IsHdr(space.transfer)
                            ? nullptr
                            : cmsOpenProfileFromMem(space.icc.data(), space.icc.size()),
                        cmsCloseProfile);
  if (profile == nullptr) {
    const bool silent = space.primaries == kPrimariesSrgb && space.transfer == kTransferSrgb &&
                        space.gamma == 0 && space.full_range;
    return silent || inks ? PlainConverter(channels, space.bits) : CodedConverter(space, preview);
  }
  // An HDR profile's tone curves are only a fallback, so its cicp code points are used instead.
  const auto* codes =
      static_cast<const cmsVideoSignalType*>(cmsReadTag(profile.get(), cmsSigcicpTag));
  if (!inks && codes != nullptr && IsHdr(codes->TransferCharacteristics)) {
    return CodedConverter({.primaries = codes->ColourPrimaries,
                           .transfer = codes->TransferCharacteristics,
                           .bits = space.bits},
                          preview);
  }
  if (const auto shaper = inks ? std::nullopt : ShaperOf(profile.get(), space))
    return shaper->IsSrgb() ? PlainConverter(channels, space.bits) : *shaper;
  const ColourConverter table = TableConverter(profile.get(), channels, space.bits);
  return table ? table : PlainConverter(channels, space.bits);
}

}  // namespace fathom
