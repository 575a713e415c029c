// Implements coarse-to-fine Lucas-Kanade flow. As in dense inverse search, each pixel may also
// adopt a neighbour's motion, which keeps motion boundaries on object edges.
#include "engine/stream/flow.h"

#include <numeric>

#include <opencv2/imgproc.hpp>

#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
#include "engine/simd/resize.h"
#include "engine/simd/sample.h"

namespace fathom {
namespace {

constexpr int kLevels = 4;
constexpr float kWindow = 2;    // The sigma of the Gaussian window, in pixels.
constexpr float kFlatness = 2;  // Damps steps where the squared gradient is below this.
constexpr int kBorrowFrom = 4;  // The distance in pixels to the neighbours whose flow is tried.
constexpr float kClearlyBetter = 0.8f;

template <class Values>
cv::Mat1f Plane(cv::Size size, const Values& values) {
  cv::Mat1f plane(size);
  Flat(plane) = values;
  return plane;
}

class Level {
 public:
  Level(const cv::Mat1f& now, const cv::Mat1f& before) : now_(now), before_(before) {
    constexpr std::array kCentralDifference = {-0.5f, 0.0f, 0.5f};
    dx_ = FilterRows(now, kCentralDifference);
    dy_ = FilterColumns(now, kCentralDifference);
    xx_ = Windowed(Flat(dx_).square() + kFlatness);
    yy_ = Windowed(Flat(dy_).square() + kFlatness);
    xy_ = Windowed(Flat(dx_) * Flat(dy_));
  }

  void LucasKanadeStep(Flow& flow) const {
    const cv::Mat1f error = Error(flow);
    const cv::Mat1f ex = Windowed(Flat(error) * Flat(dx_));
    const cv::Mat1f ey = Windowed(Flat(error) * Flat(dy_));
    const Eigen::ArrayXf inverse = (Flat(xx_) * Flat(yy_) - Flat(xy_).square()).inverse();
    Flat(flow.x) -= ((Flat(yy_) * Flat(ex) - Flat(xy_) * Flat(ey)) * inverse).max(-1.0f).min(1.0f);
    Flat(flow.y) -= ((Flat(xx_) * Flat(ey) - Flat(xy_) * Flat(ex)) * inverse).max(-1.0f).min(1.0f);
    flow = {Blur(flow.x, 1), Blur(flow.y, 1)};
  }

  void Propagate(Flow& flow) const {
    cv::Mat1f cost = Cost(flow);
    for (const cv::Point way : {cv::Point(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      const cv::Point by = way * kBorrowFrom;
      Consider({Shifted(flow.x, by), Shifted(flow.y, by)}, kClearlyBetter, flow, cost);
    }
    Consider(Flow::Still(now_.size()), 1 / kClearlyBetter, flow, cost);
  }

 private:
  template <class Values>
  cv::Mat1f Windowed(const Values& values) const {
    return Blur(Plane(now_.size(), values), kWindow);
  }

  static cv::Mat1f Shifted(const cv::Mat1f& plane, cv::Point by) {
    cv::Mat1f shifted = plane.clone();
    const cv::Rect all({}, plane.size());
    plane(all & (all + by)).copyTo(shifted(all & (all - by)));
    return shifted;
  }

  cv::Mat1f Error(const Flow& flow) const {
    cv::Mat1f error = flow.Warp(before_);
    Flat(error) -= Flat(now_);
    Flat(error) -= Flat(error).mean();  // A change of exposure is not motion.
    return error;
  }

  cv::Mat1f Cost(const Flow& flow) const { return Windowed(Flat(Error(flow)).abs()); }

  void Consider(const Flow& other, float share_of_cost, Flow& flow, cv::Mat1f& cost) const {
    const cv::Mat1f other_cost = Cost(other);
    const cv::Mat1b better = other_cost <= cost * share_of_cost;
    other.x.copyTo(flow.x, better);
    other.y.copyTo(flow.y, better);
    other_cost.copyTo(cost, better);
  }

  const cv::Mat1f& now_;
  const cv::Mat1f& before_;
  cv::Mat1f dx_, dy_, xx_, xy_, yy_;
};

}  // namespace

FlowFrame::FlowFrame(const cv::Mat3b& image) {
  std::array<cv::Mat, 3> bytes;
  cv::split(ResizeImage(image, kFlowGrid.size()), bytes.data());
  for (int c = 0; c < 3; ++c) colour[c] = Blur(cv::Mat1f(bytes[c]), 0.7f);
  grey = {Plane(kFlowGrid.size(), (Flat(colour[0]) + Flat(colour[1]) + Flat(colour[2])) / 3)};
  while (grey.size() < kLevels)
    grey.push_back(PoolCells(Blur(grey.back(), 0.7f), grey.back().size() / 2));
}

Flow Flow::Resized(cv::Size size) const {
  Flow resized{ResizePlane(x, size), ResizePlane(y, size)};
  Flat(resized.x) *= static_cast<float>(size.width) / x.cols;
  Flat(resized.y) *= static_cast<float>(size.height) / x.rows;
  return resized;
}

cv::Mat1f Flow::Warp(const cv::Mat1f& earlier) const {
  Flow places = earlier.size() == x.size() ? Flow{x.clone(), y.clone()} : Resized(earlier.size());
  Eigen::ArrayXf columns(earlier.cols);
  std::iota(columns.begin(), columns.end(), 0.0f);
  for (int row = 0; row < earlier.rows; ++row) {
    Flat(places.x).segment(row * earlier.cols, earlier.cols) += columns;
    Flat(places.y).segment(row * earlier.cols, earlier.cols) += row;
  }
  cv::Mat1f carried;
  SampleBilinear(earlier, places.x, places.y, carried);
  return carried;
}

Flow Flow::Compose(const Flow& earlier) const { return {x + Warp(earlier.x), y + Warp(earlier.y)}; }

Flow ComputeFlow(const FlowFrame& now, const FlowFrame& before) {
  Flow flow = Flow::Still(now.grey.back().size());
  for (int index = kLevels - 1; index >= 0; --index) {
    const Level level(now.grey[index], before.grey[index]);
    flow = flow.Resized(now.grey[index].size());
    for (int step = 0; step < 2 + index; ++step) level.LucasKanadeStep(flow);
    level.Propagate(flow);
  }
  return flow;
}

}  // namespace fathom
