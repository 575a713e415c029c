// Herrera's four tiled descriptors of a whole image. To add one, write its file and list it here.
#pragma once

#include <array>
#include <string_view>

#include "engine/simd/matrix.h"
#include "engine/stages/describe/pyramid.h"

namespace fathom {

// Each descriptor function returns one row per tile.
Matrix DescribeHog(const Pyramid& pyramid);
Matrix DescribeLbp(const Pyramid& pyramid);
Matrix DescribeGist(const Pyramid& pyramid);
Matrix DescribeSurf(const Pyramid& pyramid);

struct Descriptor {
  std::string_view name;
  Matrix (*describe)(const Pyramid&);
};

inline constexpr auto kDescriptors = std::to_array<Descriptor>({
    {"hog", DescribeHog},
    {"lbp", DescribeLbp},
    {"gist", DescribeGist},
    {"surf", DescribeSurf},
});
inline constexpr int kOwnDescriptors = kDescriptors.size();

// The backbone's descriptor comes last. Except in `accurate`, it is empty and has zero weight.
inline constexpr int kBackboneDescriptor = kOwnDescriptors;
inline constexpr int kDescriptorCount = kOwnDescriptors + 1;

constexpr std::string_view DescriptorName(int index) {
  return index == kBackboneDescriptor ? "backbone" : kDescriptors[index].name;
}

template <class T>
using PerDescriptor = std::array<T, kDescriptorCount>;

using Description = PerDescriptor<RowVector>;

Description Describe(const cv::Mat1b& frame_grey);

}  // namespace fathom
