// SLIC superpixels (Achanta et al.): k-means in colour and position, from seeds on a lattice.
#pragma once

#include <array>
#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

inline constexpr int kSeedSpacing = 8;

// Holds lightness, two colour differences, x and y, scaled so that Euclidean distance applies.
using PixelFeatures = std::array<cv::Mat1f, 5>;
using Centre = cv::Vec<float, 5>;

struct Superpixels {
  cv::Size lattice;
  cv::Mat1i labels;             // The row-major lattice index of each pixel's seed.
  std::vector<Centre> centres;  // One cluster centre per seed.
};

// The width and height of `bgr` must be multiples of 16.
Superpixels FindSuperpixels(const cv::Mat3b& bgr);

// Gives each pixel the nearest of the nine centres around its own cell of the lattice.
cv::Mat1i AssignToCentres(const PixelFeatures& pixels, const std::vector<Centre>& centres);

}  // namespace fathom
