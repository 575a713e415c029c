// Checking a registration against the pixels. False motions pass RANSAC, most of all on streets;
// they do not make two images look alike.
#pragma once

#include <opencv2/core.hpp>

#include "engine/stages/register/warp.h"

namespace fathom {

// The mid frequencies of an image on kViewGrid, evened out so that lighting hardly changes them
// and no single strong edge dominates.
cv::Mat1f Texture(const cv::Mat1b& grey);

struct Agreement {
  float coverage;     // The share of the query that the warp reaches.
  float correlation;  // Of the two textures, where it does.
  cv::Mat1f local;    // 0 to 1 for each pixel: high where both are alike or flat, 0 in a hole.
};

Agreement Compare(const cv::Mat1f& query_texture, const cv::Mat1f& stored_texture,
                  const Warp& warp);

}  // namespace fathom
