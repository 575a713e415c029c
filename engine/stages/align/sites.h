// Describes places in an image by what makes their errors alike: two places err together if they
// are near in position, in estimated depth and in colour.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/base/grids.h"
#include "engine/simd/correlation.h"

namespace fathom {

// These index a site's values. The first kCorrelationAxes are its coordinates.
enum SiteRow : uint8_t {
  kX,
  kY,
  kLogDepth,
  kBlue,
  kGreen,
  kRed,
  kAmplitude,  // The size of the error here, relative to the image's usual.
  kDetail,     // Log depth, less its mean nearby.
  kRoughness,  // This is large beside an outline.
  kSiteRows
};
static_assert(kAmplitude == kCorrelationAxes);

// Holds one measurement of depth.
struct Sample {
  cv::Point2f at;  // The coordinates run from 0 to 1 across the image.
  float log_depth;
  float noise = 0;  // This standard deviation is added to that of a good sensor.
};

// Returns the bilinear interpolation of `plane` at coordinates that run from 0 to 1.
float ValueAt(const cv::Mat1f& plane, cv::Point2f at);

// Holds a site for each cell of a coarse grid of the image's shape.
class SiteGrid {
 public:
  // The three maps may have any sizes, and `size` is that of the image.
  SiteGrid(const cv::Mat1f& log_depth, const cv::Mat1f& uncertainty, const cv::Mat3b& image,
           cv::Size size);

  Grid grid() const { return grid_; }
  const cv::Mat1f& Plane(SiteRow row) const { return planes_[row]; }
  cv::Point CellOf(cv::Point2f at) const;

  // Each returns a column for each site.
  Matrix In(cv::Rect cells) const;
  Matrix Of(std::span<const Sample> samples) const;

  // Returns the indices of at most `max_count` of the samples, spread as evenly as they allow.
  std::vector<int> Thin(std::span<const Sample> samples, int max_count) const;

 private:
  Grid grid_;
  std::array<cv::Mat1f, kSiteRows> planes_;
};

}  // namespace fathom
