#include "engine/dataset/scores.h"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "engine/base/statistics.h"
#include "engine/simd/interpolate.h"

namespace fathom {
namespace {

constexpr auto kFigures = std::to_array<std::pair<const char*, double Scores::*>>({
    {"abs_rel", &Scores::abs_rel},
    {"rmse", &Scores::rmse},
    {"log10", &Scores::log10},
    {"delta1", &Scores::delta1},
    {"delta2", &Scores::delta2},
    {"delta3", &Scores::delta3},
    {"corr", &Scores::corr},
    {"median_corr", &Scores::median_corr},
});

cv::Rect Window(cv::Size size, bool eigen_crop) {
  if (!eigen_crop) return {{}, size};
  return {cv::Point(41 * size.width / 640, 45 * size.height / 480),
          cv::Point(601 * size.width / 640, 471 * size.height / 480)};
}

}  // namespace

absl::StatusOr<Scores> Score(const cv::Mat1f& estimate_m, const cv::Mat1f& truth_m,
                             bool eigen_crop) {
  const cv::Rect window = Window(truth_m.size(), eigen_crop);
  const cv::Mat1f resized = ResizePlane(estimate_m, truth_m.size());
  Scores sums{.images = 1};
  double count = 0;
  cv::Vec<double, 5> moments;  // Sums of e, t, e^2, t^2 and e*t, for estimate e and truth t.
  for (int y = window.y; y < window.br().y; ++y) {
    for (int x = window.x; x < window.br().x; ++x) {
      const double estimate = resized(y, x);
      const double truth = truth_m(y, x);
      if (truth == 0) continue;
      const double ratio = std::max(estimate, truth) / std::min(estimate, truth);
      ++count;
      sums.abs_rel += std::abs(estimate - truth) / truth;
      sums.rmse += (estimate - truth) * (estimate - truth);
      sums.log10 += std::log(static_cast<float>(ratio));
      sums.delta1 += ratio < 1.25;
      sums.delta2 += ratio < 1.25 * 1.25;
      sums.delta3 += ratio < 1.25 * 1.25 * 1.25;
      moments +=
          cv::Vec<double, 5>(estimate, truth, estimate * estimate, truth * truth, estimate * truth);
    }
  }
  if (count == 0) return absl::InvalidArgumentError("no scored pixel has a measurement");

  Scores scores = sums;
  for (const auto& [name, figure] : kFigures) scores.*figure /= count;
  scores.rmse = std::sqrt(scores.rmse);
  scores.log10 /= std::numbers::ln10;
  const auto [e, t, ee, tt, et] = (moments / count).val;
  const bool flat = ee - e * e < 1e-10 * ee || tt - t * t < 1e-10 * tt;
  scores.corr = scores.median_corr =
      flat ? 0 : (et - e * t) / std::sqrt((ee - e * e) * (tt - t * t));
  return scores;
}

UncertaintyScores ScoreUncertainty(const cv::Mat1f& estimate_m, const cv::Mat1f& uncertainty,
                                   const cv::Mat1f& truth_m, bool eigen_crop) {
  const cv::Rect window = Window(truth_m.size(), eigen_crop);
  const cv::Mat1f estimate = ResizePlane(estimate_m, truth_m.size());
  const cv::Mat1f u = ResizePlane(uncertainty, truth_m.size());
  std::vector<std::pair<float, float>> errors;  // Each holds (uncertainty, relative error).
  double covered = 0;
  for (int y = window.y; y < window.br().y; ++y) {
    for (int x = window.x; x < window.br().x; ++x) {
      if (truth_m(y, x) == 0) continue;
      const float ratio = estimate(y, x) / truth_m(y, x);
      covered += std::abs(std::log(ratio)) <= u(y, x);
      errors.emplace_back(u(y, x), std::abs(ratio - 1));
    }
  }
  const int64_t kept = errors.size() - errors.size() / 5;
  std::ranges::nth_element(errors, errors.begin() + kept, {}, &std::pair<float, float>::first);
  double sum = 0;
  for (int64_t i = 0; i < kept; ++i) sum += errors[i].second;
  const auto middle = errors.begin() + errors.size() / 2;
  std::ranges::nth_element(errors, middle, {}, &std::pair<float, float>::first);
  return {covered / errors.size(), sum / kept, middle->first};
}

Scores Average(std::span<const Scores> images) {
  Scores mean{.images = static_cast<int>(images.size())};
  std::vector<double> correlations;
  for (const Scores& image : images) {
    for (const auto& [name, figure] : kFigures) mean.*figure += image.*figure / images.size();
    correlations.push_back(image.corr);
  }
  mean.median_corr = Quantile(correlations, 0.5);
  return mean;
}

nlohmann::ordered_json ToJson(const Scores& scores) {
  nlohmann::ordered_json json = {{"images", scores.images}};
  for (const auto& [name, figure] : kFigures) json[name] = std::round(scores.*figure * 1e5) / 1e5;
  return json;
}

}  // namespace fathom
