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

cv::Rect EigenCrop(cv::Size size) {
  return {cv::Point(41 * size.width / 640, 45 * size.height / 480),
          cv::Point(601 * size.width / 640, 471 * size.height / 480)};
}

}  // namespace

absl::StatusOr<Scores> Score(const cv::Mat1f& estimate_m, const cv::Mat1f& truth_m,
                             bool eigen_crop) {
  const cv::Rect window = eigen_crop ? EigenCrop(truth_m.size()) : cv::Rect({}, truth_m.size());
  const cv::Mat1f resized = ResizePlane(estimate_m, truth_m.size());
  Scores sums{.images = 1};
  double count = 0;
  cv::Vec<double, 5> moments;  // e, t, e^2, t^2 and e t.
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
