// Interpolates the errors of an estimate between measurements, by a Gaussian process (kriging).
//
// An exact solution is cubic in the number of measurements. So an even sample of them is solved
// exactly, and then each tile of the image solves what is left with the measurements nearest to it.
#pragma once

#include <span>

#include "engine/stages/align/sites.h"

namespace fathom {

// Gives the standard deviations of an estimate's error, in log depth.
struct ErrorModel {
  float scale;  // This part is the same throughout the image.
  float shape;  // This part varies from place to place.
};

struct Kriged {
  cv::Mat1f correction;
  cv::Mat1f correlation;  // This is each cell's correlation with its nearest sample.
};

// `errors` has each sample's log depth less the estimate's. There must be at least one sample. The
// results are on the grid of `sites`.
Kriged Krige(const SiteGrid& sites, std::span<const Sample> samples, const Eigen::VectorXf& errors,
             ErrorModel model);

}  // namespace fathom
