// A model meets new places and revisited ones, so everything is fitted and scored on both.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "engine/stages/retrieve/index.h"

namespace fathom {

enum class HoldoutKind : uint8_t { kSceneLeftOut, kPairLeftOut };

inline constexpr std::array kHoldoutKinds = {HoldoutKind::kSceneLeftOut, HoldoutKind::kPairLeftOut};

constexpr std::string_view Name(HoldoutKind kind) {
  return kind == HoldoutKind::kSceneLeftOut ? "scene_left_out" : "pair_left_out";
}

inline Holdout HoldoutOf(const Index& index, int pair, HoldoutKind kind) {
  return {.pair = pair,
          .scene = kind == HoldoutKind::kSceneLeftOut ? index.scene_of_pair[pair] : -1};
}

// Returns whether any training data remains after a holdout of this kind.
inline bool IsPossible(const Index& index, HoldoutKind kind) {
  return (kind == HoldoutKind::kSceneLeftOut ? index.SceneCount() : index.scene_of_pair.size()) > 1;
}

inline HoldoutKind StrictestHoldout(const Index& index) {
  return IsPossible(index, HoldoutKind::kSceneLeftOut) ? HoldoutKind::kSceneLeftOut
                                                       : HoldoutKind::kPairLeftOut;
}

}  // namespace fathom
