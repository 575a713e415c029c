#pragma once

#include <array>
#include <cstdint>

#include "engine/stages/describe/descriptors.h"

namespace fathom {

inline constexpr int kComponents = 128;

// An image as retrieval sees it. components[i] * unit[i] has length 1.
struct Signature {
  PerDescriptor<std::array<int8_t, kComponents>> components;
  PerDescriptor<float> unit;

  void Take(int descriptor, const Signature& other) {
    components[descriptor] = other.components[descriptor];
    unit[descriptor] = other.unit[descriptor];
  }
};

using Correlations = PerDescriptor<float>;
using DescriptorWeights = PerDescriptor<float>;  // They sum to 1.

// Of the first `descriptors`; 0 for the rest.
Correlations Correlate(const Signature& a, const Signature& b, int descriptors = kDescriptorCount);

// Herrera's weighted correlation, from -1 to 1.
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
