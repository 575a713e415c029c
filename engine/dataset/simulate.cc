#include "engine/dataset/simulate.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <opencv2/imgproc.hpp>

#include "engine/base/random.h"
#include "engine/base/statistics.h"

namespace fathom {
namespace {

// Holds the truth, which may have another resolution than its image.
struct Truth {
  Truth(cv::Mat1f depth, cv::Size image) : depth_m(std::move(depth)), image_size(image) {
    cv::findNonZero(depth_m, measured);
  }

  MeasuredPoint PointAt(cv::Point cell) const {
    return {{(cell.x + 0.5f) * image_size.width / depth_m.cols - 0.5f,
             (cell.y + 0.5f) * image_size.height / depth_m.rows - 0.5f},
            depth_m(cell)};
  }

  cv::Mat1f depth_m;
  cv::Size image_size;
  std::vector<cv::Point> measured;
};

std::vector<MeasuredPoint> RandomPoints(Truth truth, int count, cv::RNG& random) {
  std::vector<MeasuredPoint> points;
  std::vector<cv::Point>& left = truth.measured;
  for (; points.size() < count && !left.empty(); left.pop_back()) {
    std::swap(left[random(left.size())], left.back());
    points.push_back(truth.PointAt(left.back()));
  }
  return points;
}

// A sparse truth may have nothing in the middle row, so this takes the nearest row that does.
std::vector<MeasuredPoint> MiddleRow(const Truth& truth) {
  const auto from_middle = [&](cv::Point cell) {
    return std::abs(cell.y - truth.depth_m.rows / 2);
  };
  const int row = std::ranges::min(truth.measured, {}, from_middle).y;
  std::vector<MeasuredPoint> points;
  for (const cv::Point cell : truth.measured) {
    if (cell.y == row) points.push_back(truth.PointAt(cell));
  }
  return points;
}

// The blobs are the peaks of smooth noise. They cover `share` of the measured pixels.
cv::Mat1b RandomBlobs(const Truth& truth, double share, cv::RNG& random) {
  constexpr double kNoiseCells = 16 * 12;
  const cv::Size size = truth.depth_m.size();
  const double scale = std::sqrt(kNoiseCells / size.area());
  cv::Mat1f noise(cvCeil(size.height * scale), cvCeil(size.width * scale));
  random.fill(noise, cv::RNG::NORMAL, 0, 1);
  cv::resize(noise, noise, size, 0, 0, cv::INTER_CUBIC);
  std::vector<float> heights(truth.measured.size());
  std::ranges::transform(truth.measured, heights.begin(), [&](cv::Point at) { return noise(at); });
  return noise >= Quantile(std::move(heights), 1 - share);
}

cv::Mat1f MeanOfCells(const Truth& truth, cv::Size size) {
  const cv::Mat1f ones = cv::Mat1f(truth.depth_m > 0) / 255;
  cv::Mat1f sums;
  cv::Mat1f weights;
  cv::resize(truth.depth_m, sums, size, 0, 0, cv::INTER_AREA);
  cv::resize(ones, weights, size, 0, 0, cv::INTER_AREA);
  return sums / cv::max(weights, 1e-9);
}

// Inverse depth is linear along the image of a straight line in space.
bool IsOnOneSurface(const cv::Mat1f& depth_m, cv::Point from, cv::Point to) {
  constexpr double kTolerance = 0.03;
  constexpr int kMinMeasured = 4;
  cv::LineIterator line(depth_m, from, to);
  int measured = 0;
  for (int i = 0; i < line.count; ++i, ++line) {
    const double depth = depth_m(line.pos());
    if (depth == 0) continue;
    const double inverse =
        std::lerp(1.0 / depth_m(from), 1.0 / depth_m(to), i / (line.count - 1.0));
    if (std::abs(depth * inverse - 1) > kTolerance) return false;
    ++measured;
  }
  return measured >= kMinMeasured;
}

// The line spans a tenth to a half of the image's shorter side, as a door or a table would.
absl::StatusOr<KnownLength> RandomLength(const Truth& truth, const Camera& camera,
                                         cv::RNG& random) {
  constexpr int kTries = 10'000;
  if (!camera.known()) {
    return absl::InvalidArgumentError(
        "simulating a length needs the lens; give --fov, --intrinsics or --camera");
  }
  const double side = std::min(truth.depth_m.cols, truth.depth_m.rows);
  for (int i = 0; i < kTries; ++i) {
    const cv::Point from = truth.measured[random(truth.measured.size())];
    const cv::Point to = truth.measured[random(truth.measured.size())];
    const double span = cv::norm(to - from) / side;
    if (span < 0.1 || span > 0.5 || !IsOnOneSurface(truth.depth_m, from, to)) continue;
    const MeasuredPoint a = truth.PointAt(from);
    const MeasuredPoint b = truth.PointAt(to);
    const float length_m = cv::norm(camera.Ray(a.at) * a.depth_m - camera.Ray(b.at) * b.depth_m);
    return KnownLength{a.at, b.at, length_m};
  }
  return absl::InvalidArgumentError("its depth has no surface on which to simulate a length");
}

void AddOutliers(double share, cv::RNG& random, Measurements& measurements) {
  const auto spoil = [&](float& metres) {
    if (random.uniform(0.0, 1.0) >= share) return;
    const float factor = std::exp(random.uniform(std::log(1.5), std::log(4.0)));
    metres *= random(2) == 0 ? factor : 1 / factor;
  };
  std::for_each(measurements.depth_m.begin(), measurements.depth_m.end(), spoil);
  for (MeasuredPoint& point : measurements.points) spoil(point.depth_m);
  for (KnownLength& length : measurements.lengths) spoil(length.length_m);
}

}  // namespace

absl::StatusOr<Sensor> ParseSensor(std::string_view text) {
  using enum Sensor::Kind;
  if (text == "row") return Sensor{kRow};
  if (text == "length") return Sensor{kLength};
  using Halves = std::pair<std::string_view, std::string_view>;
  const auto [name, value] = Halves(absl::StrSplit(text, absl::MaxSplits(':', 1)));
  if (Sensor sensor{kPoints}; name == "points" && absl::SimpleAtoi(value, &sensor.points)) {
    RETURN_IF_ERROR(CheckRange("the number of points", sensor.points, 1, kMaxMeasuredPoints));
    return sensor;
  }
  if (Sensor sensor{kHoles}; name == "holes" && absl::SimpleAtod(value, &sensor.hole_share)) {
    RETURN_IF_ERROR(CheckRange("the share of holes", sensor.hole_share, 0.001, 0.999));
    return sensor;
  }
  const auto [width, height] = Halves(absl::StrSplit(value, absl::MaxSplits('x', 1)));
  if (Sensor sensor{kLowRes}; name == "lowres" && absl::SimpleAtoi(width, &sensor.size.width) &&
                              absl::SimpleAtoi(height, &sensor.size.height)) {
    RETURN_IF_ERROR(CheckRange("the map's width", sensor.size.width, 1, 4096));
    RETURN_IF_ERROR(CheckRange("the map's height", sensor.size.height, 1, 4096));
    return sensor;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(text, " is not points:N, row, holes:SHARE, lowres:WxH or length"));
}

absl::StatusOr<Simulated> Simulate(const Sensor& sensor, double outlier_share,
                                   const cv::Mat1f& truth_m, const Camera& camera, uint64_t seed) {
  cv::RNG random = SeededRandom(seed);
  const Truth truth(truth_m, camera.size);
  Simulated simulated{.truth_m = truth_m};
  Measurements& measurements = simulated.measurements;
  switch (sensor.kind) {
    case Sensor::Kind::kPoints:
      measurements.points = RandomPoints(truth, sensor.points, random);
      break;
    case Sensor::Kind::kRow:
      measurements.points = MiddleRow(truth);
      break;
    case Sensor::Kind::kHoles:
      measurements.depth_m =
          truth_m.clone().setTo(0, RandomBlobs(truth, sensor.hole_share, random));
      simulated.truth_m = cv::Mat1f(truth_m - measurements.depth_m);
      break;
    case Sensor::Kind::kLowRes:
      measurements.depth_m = MeanOfCells(truth, sensor.size);
      break;
    case Sensor::Kind::kLength:
      ASSIGN_OR_RETURN(measurements.lengths.emplace_back(), RandomLength(truth, camera, random));
      break;
  }
  if (outlier_share > 0) AddOutliers(outlier_share, random, measurements);
  return simulated;
}

}  // namespace fathom
