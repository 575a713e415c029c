// A model meets new places and revisited ones, so everything is fitted and scored on both.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "engine/stages/retrieve/index.h"

namespace fathom {

enum class FoldKind : uint8_t { kSceneLeftOut, kPairLeftOut };

inline constexpr std::array kFoldKinds = {FoldKind::kSceneLeftOut, FoldKind::kPairLeftOut};

constexpr std::string_view Name(FoldKind kind) {
  return kind == FoldKind::kSceneLeftOut ? "scene_left_out" : "pair_left_out";
}

inline Holdout HoldoutOf(const Index& index, int pair, FoldKind kind) {
  return {.pair = pair, .scene = kind == FoldKind::kSceneLeftOut ? index.scene_of_pair[pair] : -1};
}

// Returns whether any training data remains after a holdout of this kind.
inline bool IsPossible(const Index& index, FoldKind kind) {
  return (kind == FoldKind::kSceneLeftOut ? index.SceneCount() : index.scene_of_pair.size()) > 1;
}

inline FoldKind StrictestFold(const Index& index) {
  return IsPossible(index, FoldKind::kSceneLeftOut) ? FoldKind::kSceneLeftOut
                                                    : FoldKind::kPairLeftOut;
}

}  // namespace fathom
