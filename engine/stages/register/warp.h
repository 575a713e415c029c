#pragma once

#include <opencv2/core.hpp>

#include "engine/stages/register/motion.h"
#include "engine/stages/register/view.h"

namespace fathom {

// Holds a stored view reprojected into the query's camera, on kViewGrid.
struct Warp {
  cv::Mat1f log_depth;  // Depth from the query's camera, with holes.
  cv::Mat1i source;     // The index of the stored pixel that lands here; 0 in a hole.
};

// Forward-warps a stored view with a depth test, so nearer surfaces hide farther ones.
Warp WarpView(const StoredView& stored, const Motion& motion, const Camera& query_camera);

}  // namespace fathom
