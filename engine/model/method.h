#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fathom {

// The methods are ordered from the least to the most accurate.
enum class Method : uint8_t { kTransfer, kStack, kFast, kAccurate };

inline constexpr auto kMethodNames =
    std::to_array<std::string_view>({"transfer", "stack", "fast", "accurate"});

constexpr std::string_view Name(Method method) { return kMethodNames[static_cast<int>(method)]; }

// A quality trades time for detail in a method that runs the backbone. Other methods ignore it.
enum class Quality : uint8_t { kLow, kMedium, kHigh };

inline constexpr auto kQualityNames = std::to_array<std::string_view>({"low", "medium", "high"});

constexpr std::string_view Name(Quality quality) {
  return kQualityNames[static_cast<int>(quality)];
}

}  // namespace fathom
