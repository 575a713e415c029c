// docs/methods.md says how these constants were chosen.
#include "engine/stages/align/sites.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/resize.h"

namespace fathom {
namespace {

constexpr double kCells = 7700;
constexpr double kMaxAspect = 6;  // A more elongated image is squeezed.

// A correlation falls by a factor of e over the inverse of each of these. Positions are in units of
// the square root of the image's area, and depth and colour are logarithms.
constexpr float kAcross = 1.7f;
constexpr float kDown = 1.3f;
constexpr float kDeep = 1.1f;
constexpr float kColour = 0.12f;
constexpr float kMaxDetail = 0.05f;
constexpr float kAmplitudePower = 0.8f;

}  // namespace

float ValueAt(const cv::Mat1f& plane, cv::Point2f at) {
  const float x = std::clamp(at.x * plane.cols - 0.5f, 0.0f, plane.cols - 1.0f);
  const float y = std::clamp(at.y * plane.rows - 0.5f, 0.0f, plane.rows - 1.0f);
  const int left = x;
  const int top = y;
  const auto along = [&](int row) {
    return plane(row, left) +
           (x - left) * (plane(row, std::min(left + 1, plane.cols - 1)) - plane(row, left));
  };
  return along(top) + (y - top) * (along(std::min(top + 1, plane.rows - 1)) - along(top));
}

SiteGrid::SiteGrid(const cv::Mat1f& log_depth, const cv::Mat1f& uncertainty, const cv::Mat3b& image,
                   cv::Size size) {
  const double aspect = std::clamp(size.aspectRatio(), 1 / kMaxAspect, kMaxAspect);
  grid_ = {cvRound(std::sqrt(kCells * aspect)), cvRound(std::sqrt(kCells / aspect))};
  const cv::Size cells = grid_.size();
  for (cv::Mat1f& plane : planes_) plane.create(cells);
  const cv::Mat3b colours = ResizeImage(image, cells);
  const float unit = 1 / std::sqrt(kCells);
  for (int cell = 0; cell < grid_.cells(); ++cell) {
    const cv::Point at = grid_.Cell(cell);
    planes_[kX](at) = kAcross * unit * at.x;
    planes_[kY](at) = kDown * unit * at.y;
    for (int channel = 0; channel < 3; ++channel)
      planes_[kBlue + channel](at) = colours(at)[channel];
  }
  // The offset keeps the noise of dark pixels from counting as colour.
  for (int axis = kBlue; axis <= kRed; ++axis)
    Flat(planes_[axis]) = kColour * (Flat(planes_[axis]) + 13).log();

  const cv::Mat1f depth = PoolCells(ResizePlane(log_depth, cells * 2), cells);
  Flat(planes_[kLogDepth]) = kDeep * (Flat(depth) - Flat(depth).mean());
  // A correction in proportion to a tall step would draw a halo around it.
  Flat(planes_[kDetail]) = (Flat(depth) - Flat(Blur(depth, 2))).max(-kMaxDetail).min(kMaxDetail);
  planes_[kRoughness] = Blur(cv::abs(depth - Blur(depth, 0.9f)), 0.9f);
  const Eigen::ArrayXf log_u = Flat(ResizePlane(uncertainty, cells)).log();
  Flat(planes_[kAmplitude]) = (kAmplitudePower * (log_u - log_u.mean())).exp();
}

cv::Point SiteGrid::CellOf(cv::Point2f at) const {
  return {std::clamp<int>(at.x * grid_.width, 0, grid_.width - 1),
          std::clamp<int>(at.y * grid_.height, 0, grid_.height - 1)};
}

Matrix SiteGrid::In(cv::Rect cells) const {
  Matrix sites(planes_.size(), cells.area());
  for (int row = 0; row < kSiteRows; ++row)
    planes_[row](cells).copyTo(cv::Mat(cells.size(), CV_32F, sites.row(row).data()));
  return sites;
}

Matrix SiteGrid::Of(std::span<const Sample> samples) const {
  Matrix sites(planes_.size(), samples.size());
  for (int row = 0; row < kSiteRows; ++row) {
    for (int i = 0; i < samples.size(); ++i) sites(row, i) = ValueAt(planes_[row], samples[i].at);
  }
  return sites;
}

// Each bin keeps its first sample, and the bins grow until few enough are left.
std::vector<int> SiteGrid::Thin(std::span<const Sample> samples, int max_count) const {
  std::vector<int> kept(samples.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (float side = 1; kept.size() > max_count;) {
    const float across = grid_.width / side;
    const float down = grid_.height / side;
    cv::Mat1b taken = cv::Mat1b::zeros(cvFloor(down) + 1, cvFloor(across) + 1);
    kept.clear();
    for (int i = 0; i < samples.size(); ++i) {
      const cv::Point2f at = samples[i].at;
      if (std::exchange(taken(cvFloor(at.y * down), cvFloor(at.x * across)), 1) == 0)
        kept.push_back(i);
    }
    side *= std::max(1.1f, std::sqrt(static_cast<float>(kept.size()) / max_count));
  }
  return kept;
}

}  // namespace fathom
