// SIFT keypoints (Lowe), at a tenth of the cost of OpenCV's.
#pragma once

#include <vector>

#include <opencv2/core.hpp>

#include "engine/simd/matrix.h"

namespace fathom {

inline constexpr int kSiftLength = 128;

// Positions in registration are measured from the image's centre, in units of the square root of
// its area. So they do not change with resolution, and a camera turned on its side keeps its scale.
struct Keypoint {
  float x;
  float y;
  float turns;  // The dominant gradient direction, in turns.
};

struct Features {
  std::vector<Keypoint> keypoints;  // Ordered from most to least useful.
  Matrix descriptors;               // One unit-length row per keypoint.
};

// Finds at most `count` keypoints, spread over the image. `grey` must have square pixels.
Features FindSiftFeatures(const cv::Mat1b& grey, int count);

struct Match {
  int query;
  int reference;
};

// Returns the nearest-neighbour matches that pass Lowe's ratio test. Each reference keypoint is
// matched at most once.
std::vector<Match> MatchFeatures(const Features& query, const Features& reference);

}  // namespace fathom
