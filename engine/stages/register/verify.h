// Verifies a registration photometrically. False motions can pass RANSAC, especially in street
// scenes, but they do not make the two images look alike.
#pragma once

#include <opencv2/core.hpp>

#include "engine/stages/register/warp.h"

namespace fathom {

// Returns a band-pass of an image on kViewGrid, contrast-normalised so that lighting hardly changes
// it and no single strong edge dominates.
cv::Mat1f Texture(const cv::Mat1b& grey);

struct Agreement {
  float coverage;     // The fraction of the query that the warp covers.
  float correlation;  // The correlation of the two textures over the covered pixels.
  // Per-pixel agreement from 0 to 1: high where the textures are alike or both flat, 0 in a hole.
  cv::Mat1f local;
};

Agreement Compare(const cv::Mat1f& query_texture, const cv::Mat1f& stored_texture,
                  const Warp& warp);

}  // namespace fathom
