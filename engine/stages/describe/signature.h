#pragma once

#include <array>
#include <cstdint>

#include "engine/stages/describe/descriptors.h"

namespace fathom {

inline constexpr int kComponents = 128;

// Holds an image's quantised descriptors for retrieval. components[i] * unit[i] has length 1.
struct Signature {
  PerDescriptor<std::array<int8_t, kComponents>> components;
  PerDescriptor<float> unit;

  void Take(int descriptor, const Signature& other) {
    components[descriptor] = other.components[descriptor];
    unit[descriptor] = other.unit[descriptor];
  }
};

using Correlations = PerDescriptor<float>;
using DescriptorWeights = PerDescriptor<float>;  // The weights sum to 1.

// Returns the correlations of the first `descriptors` descriptors, and 0 for the others.
Correlations Correlate(const Signature& a, const Signature& b, int descriptors = kDescriptorCount);

// Returns Herrera's weighted correlation, from -1 to 1.
inline float Weigh(const Correlations& correlations, const DescriptorWeights& weights) {
  float sum = 0;
  for (int i = 0; i < kDescriptorCount; ++i) sum += weights[i] * correlations[i];
  return sum;
}

constexpr DescriptorWeights OnlyDescriptor(std::string_view name) {
  DescriptorWeights weights{};
  for (int i = 0; i < kDescriptorCount; ++i) weights[i] = DescriptorName(i) == name;
  return weights;
}

inline constexpr DescriptorWeights kEqualWeights = [] {
  DescriptorWeights weights{};
  for (int i = 0; i < kOwnDescriptors; ++i) weights[i] = 1.0f / kOwnDescriptors;
  return weights;
}();

}  // namespace fathom
