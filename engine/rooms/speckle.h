#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

namespace fathom {

// Returns hash noise from 0 to 1 that is constant within each unit square of (u, v).
inline float Speckle(float u, float v, uint32_t seed) {
  uint32_t hash = seed + cvFloor(u) * 0x9E3779B1U + cvFloor(v) * 0x85EBCA77U;
  hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
  hash = (hash ^ hash >> 12) * 0x297A2D39U;
  return (hash >> 8) / static_cast<float>(1 << 24);
}

}  // namespace fathom
