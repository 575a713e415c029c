// docs/methods.md says how these constants were chosen.
#include "engine/stages/align/fit_evidence.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/base/statistics.h"
#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/align/geometry.h"
#include "engine/stages/align/hint_map.h"
#include "engine/stages/align/kriging.h"
#include "engine/stages/align/screen.h"
#include "engine/stages/transfer/depth_maps.h"

namespace fathom {
namespace {

constexpr int kMaxKriged = 600;

// The estimate's usual interval gives the priors for its errors of scale and of shape. An interval
// wider than kWidestInterval is mostly about the scale.
constexpr float kScaleShare = 0.25f;
constexpr float kShapeShare = 0.55f;
constexpr float kWidestInterval = 0.75f;
constexpr float kLensDoubt = 0.1f;

// A measurement is dropped if it lies outside this many times the interval, plus the slack.
constexpr float kIntervals = 2;
constexpr float kSlack = 0.1f;

constexpr float kCoverage = 4.2f;  // This takes a variance to the square of a 90% interval.
// These are the intervals at a measurement: of a sensor, and of the scale that a size gives.
constexpr float kSensorInterval = 0.005f;
constexpr float kLengthInterval = 0.03f;
constexpr float kGroundInterval = 0.15f;

class Fitter {
 public:
  Fitter(const Unaligned& estimate, const Measurements& measurements)
      : estimate_(estimate),
        measurements_(measurements),
        sites_(estimate.log_depth, estimate.uncertainty, estimate.image, estimate.camera.size),
        map_(measurements.depth_m) {}

  EvidenceFit Run() {
    Gather();
    fit_.report.depths_dropped = map_.measured() + measurements_.points.size();
    fit_.report.lengths_dropped = measurements_.lengths.size();
    if (samples_.empty()) {
      fit_.outcome =
          measurements_.camera_height_m ? EvidenceOutcome::kNoGround : EvidenceOutcome::kNothing;
      return fit_;
    }
    EvidenceFit refusal{EvidenceOutcome::kDisagrees, fit_.report};
    if (!Correct()) return refusal;
    Apply();
    const bool mostly_dropped =
        measured_ > 0 && fit_.report.depths_used <= fit_.report.depths_dropped - outside_;
    return mostly_dropped ? refusal : fit_;
  }

 private:
  float ErrorOf(const Sample& sample) const {
    return sample.log_depth - ValueAt(estimate_.log_depth, sample.at);
  }

  Eigen::VectorXf ErrorsOf(std::span<const Sample> samples) const {
    return Eigen::VectorXf::NullaryExpr(samples.size(), [&](int i) { return ErrorOf(samples[i]); });
  }

  static std::vector<Sample> Pick(const std::vector<Sample>& samples,
                                  const std::vector<int>& indices) {
    std::vector<Sample> picked(indices.size());
    std::ranges::transform(indices, picked.begin(), [&](int i) { return samples[i]; });
    return picked;
  }

  static bool IsInside(const Sample& sample) {
    return sample.at.x >= 0 && sample.at.x <= 1 && sample.at.y >= 0 && sample.at.y <= 1;
  }

  // The best samples come first, since thinning keeps the first in each place.
  void Gather() {
    const cv::Size size = estimate_.camera.size;
    for (const auto& [pixel, depth_m] : measurements_.points) {
      const Sample sample{{(pixel.x + 0.5f) / size.width, (pixel.y + 0.5f) / size.height},
                          std::log(depth_m)};
      if (IsInside(sample)) points_.push_back(sample);
    }
    outside_ = measurements_.points.size() - points_.size();
    samples_ = points_;
    Append(map_.SampleCells(sites_.grid()));
    measured_ = samples_.size();

    // Sizes seen through a guessed lens would only spoil measured depths.
    if (!estimate_.camera.known() && measured_ > 0) return;
    const Camera camera = estimate_.camera.OrUsual();
    for (const KnownLength& length : measurements_.lengths) {
      const std::vector<Sample> ends = SampleLength(length, estimate_.log_depth, camera);
      if (!std::ranges::all_of(ends, IsInside) || !AgreesWithDepths(ends)) continue;
      lengths_.push_back(ends[0]);
      Append(ends);
    }
    if (!measurements_.camera_height_m) return;
    const float height_m = *measurements_.camera_height_m;
    const Ground ground = SampleGround(height_m, estimate_.log_depth, camera,
                                       !estimate_.familiar && !estimate_.metric);
    if (ground.samples.empty() || !IsLikelyGround(ground.seen_height_m, height_m) ||
        !AgreesWithDepths(ground.samples))
      return;
    ground_ = Pick(ground.samples, sites_.Thin(ground.samples, 24));
    Append(ground_);
  }

  float MedianError(std::span<const Sample> samples) const {
    const Eigen::VectorXf errors = ErrorsOf(samples);
    return Quantile(std::vector(errors.begin(), errors.end()), 0.5);
  }

  // The samples of one size all agree with each other, so they must not outvote a measured depth.
  bool AgreesWithDepths(std::span<const Sample> samples) const {
    return measured_ == 0 ||
           std::abs(MedianError(samples) - MedianError(std::span(samples_).first(measured_))) <
               kSlack + kIntervals * prior_;
  }

  // A table top or a bed is also a level plane. It shows by being too near, unless the camera is
  // on a pole or in the air, where a model has no idea of the distance.
  bool IsLikelyGround(float seen_height_m, float height_m) const {
    constexpr float kMaxHeldM = 3;
    const float offset = std::log(height_m / seen_height_m);
    if (estimate_.metric) return std::abs(offset) < kSlack + 1.5f * usual_interval_;
    return height_m > kMaxHeldM || offset < std::log(1.9f);
  }

  void Append(const std::vector<Sample>& more) {
    samples_.insert(samples_.end(), more.begin(), more.end());
  }

  // Returns how far the measurements may lie from the estimate before a wrong unit is likelier.
  float MaxOffset() const {
    if (!estimate_.metric && !estimate_.familiar) return std::log(200.0f);
    return estimate_.metric ? std::max(4 * usual_interval_, 0.5f)
                            : std::max(3 * usual_interval_, std::log(3.0f));
  }

  // The correction fades away from the samples by as much as the estimate's own scale is believed.
  float ScaleError(float offset) const {
    const float usual = kScaleShare * usual_interval_;
    if (estimate_.metric) return usual;
    // An offset of over two times shows a lens or a scene that is far from the usual ones.
    const float excess = std::max(std::abs(offset) - std::numbers::ln2_v<float>, 0.0f);
    return std::hypot(usual, kLensDoubt, 6 * excess);
  }

  // A map's own steps can vouch for it. Without a detailed estimate, only they can speak against
  // it.
  bool IsOfAnotherPicture(std::span<const Sample> kriged, const Eigen::VectorXf& errors) const {
    constexpr float kMatches = 1.6f;
    constexpr float kMisses = 1.2f;
    if (!AreUnlikeEstimate(kriged, errors)) return false;
    const std::optional<float> contrast = ContrastAtSteps(sites_, samples_);
    return contrast ? *contrast < (estimate_.detailed ? kMatches : kMisses) : estimate_.detailed;
  }

  // Finds the correction and the uncertainty. Returns false if the evidence can't be believed.
  bool Correct() {
    std::vector<Sample> kriged = Pick(samples_, sites_.Thin(samples_, kMaxKriged));
    const bool dense = kriged.size() < samples_.size();
    const auto shape_error_of = [&] {
      return EstimateShapeError(sites_, kriged, ErrorsOf(kriged), prior_);
    };
    const std::vector<int> inliers =
        FindInliers(sites_, kriged, ErrorsOf(kriged), shape_error_of());
    if (2 * inliers.size() <= kriged.size()) return false;
    kriged = Pick(kriged, inliers);
    const float shape_error = shape_error_of();
    const Eigen::VectorXf errors = ErrorsOf(kriged);
    const float offset = MedianError(kriged);
    if (std::abs(offset) > MaxOffset() || IsOfAnotherPicture(kriged, errors)) return false;

    Kriged result = Krige(sites_, kriged, errors, {ScaleError(offset), shape_error});
    fit_.correction = result.correction;
    SetUncertainty(result.correlation, shape_error);
    if (dense) SetUncertainty(AddRemainder(result.correlation), shape_error);
    return true;
  }

  void SetUncertainty(const cv::Mat1f& correlation, float shape_error) {
    float least = ground_.empty() ? INFINITY : kGroundInterval;
    if (measured_ > 0) least = kSensorInterval;
    for (const Sample& end : lengths_)
      least = std::min(least, kLengthInterval + kIntervals * end.noise);
    const Eigen::ArrayXf apart = (1 - Flat(correlation)).max(0.0f);
    // Samples in one part of the image say little of how wrong the far parts are.
    const float unseen = std::max(prior_ * prior_ - shape_error * shape_error, 0.0f);
    const Eigen::ArrayXf variance = Flat(sites_.Plane(kAmplitude)).square() * apart *
                                    (shape_error * shape_error + unseen * apart);
    fit_.uncertainty.create(correlation.size());
    Flat(fit_.uncertainty) =
        (kCoverage * variance + Flat(sites_.Plane(kRoughness)).square() + least * least).sqrt();
    tolerance_ = kIntervals * fit_.uncertainty + kSlack;
  }

  bool Fits(const Sample& sample) const {
    return std::abs(ErrorOf(sample) - ValueAt(fit_.correction, sample.at)) <=
           ValueAt(tolerance_, sample.at) + kIntervals * sample.noise;
  }

  // Spreads what the kriging left of the samples that it had no room for. Returns
  // `correlation`, raised beside those samples.
  cv::Mat1f AddRemainder(const cv::Mat1f& correlation) {
    cv::Mat1f sums = cv::Mat1f::zeros(correlation.size());
    cv::Mat1f counts = cv::Mat1f::zeros(correlation.size());
    for (const Sample& sample : std::span(samples_).first(measured_)) {
      const float left = ErrorOf(sample) - ValueAt(fit_.correction, sample.at);
      const cv::Point cell = sites_.CellOf(sample.at);
      if (std::abs(left) > tolerance_(cell)) continue;
      sums(cell) += left;
      ++counts(cell);
    }
    fit_.correction += FillHoles(sums, counts);
    return correlation + Blur(cv::min(counts, 1), 1).mul(1 - correlation);
  }

  void Apply() {
    const auto corrected = [&](cv::Size size) -> cv::Mat1f {
      return ResizePlane(estimate_.log_depth, size) + ResizePlane(fit_.correction, size);
    };
    EvidenceReport& report = fit_.report;
    const auto fits = [&](const Sample& sample) { return Fits(sample); };
    report.depths_used = std::ranges::count_if(points_, fits);
    const cv::Size size = estimate_.log_depth.size();
    if (map_.measured() == 0) {
      fit_.log_depth = corrected(size);
    } else {
      cv::Mat1f after = corrected(map_.size());
      report.depths_used += map_.Overwrite(tolerance_, after);
      if (map_.size() == estimate_.camera.size || after.total() >= estimate_.log_depth.total()) {
        fit_.log_depth = after;
      } else {
        // A coarse map takes its detail from the estimate.
        fit_.log_depth = corrected(size);
        if (after.total() > fit_.correction.total())
          fit_.log_depth += ResizePlane(after - corrected(map_.size()), size);
      }
    }
    report.depths_dropped -= report.depths_used;
    report.lengths_used = std::ranges::count_if(lengths_, fits);
    report.lengths_dropped -= report.lengths_used;
    report.ground_used = 2 * std::ranges::count_if(ground_, fits) > ground_.size();
    fit_.outcome = Outcome();
  }

  EvidenceOutcome Outcome() const {
    if (measured_ > 0) return EvidenceOutcome::kDepth;
    if (!estimate_.camera.known()) return EvidenceOutcome::kLensUnknown;
    return fit_.report.lengths_used > 0 ? EvidenceOutcome::kLength : EvidenceOutcome::kGround;
  }

  const Unaligned& estimate_;
  const Measurements& measurements_;
  const SiteGrid sites_;
  const HintMap map_;
  const float usual_interval_ = std::exp(Flat(estimate_.uncertainty).log().mean());
  const float prior_ = kShapeShare * std::min(usual_interval_, kWidestInterval);

  std::vector<Sample> samples_;
  int measured_ = 0;  // So many of the samples come first, and are measured depths.
  int outside_ = 0;   // So many points lie outside the picture.
  std::vector<Sample> points_;
  std::vector<Sample> lengths_;  // This has one end of each.
  std::vector<Sample> ground_;
  cv::Mat1f tolerance_;
  EvidenceFit fit_{};
};

}  // namespace

EvidenceFit FitEvidence(const Unaligned& estimate, const Measurements& measurements) {
  return Fitter(estimate, measurements).Run();
}

}  // namespace fathom
