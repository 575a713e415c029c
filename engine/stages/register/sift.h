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
  float turns;  // The dominant gradient's direction.
};

struct Features {
  std::vector<Keypoint> keypoints;  // The most useful first.
  Matrix descriptors;               // A row of unit length for each.
};

// `grey` has square pixels. Keypoints are spread over the image, `count` at most.
Features FindSiftFeatures(const cv::Mat1b& grey, int count);

struct Match {
  int query;
  int reference;
};

// Nearest descriptors that pass Lowe's ratio test, each reference used once at most.
std::vector<Match> MatchFeatures(const Features& query, const Features& reference);

}  // namespace fathom
