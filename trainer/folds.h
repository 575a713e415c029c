// A model meets new places and revisited ones, so everything is fitted and scored on both.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "engine/retrieve/index.h"

namespace fathom {

enum class Fold : uint8_t { kSceneLeftOut, kPairLeftOut };

inline constexpr std::array kFolds = {Fold::kSceneLeftOut, Fold::kPairLeftOut};

constexpr std::string_view Name(Fold fold) {
  return fold == Fold::kSceneLeftOut ? "scene_left_out" : "pair_left_out";
}

inline Holdout HoldoutOf(const Index& index, int pair, Fold fold) {
  return {.pair = pair, .scene = fold == Fold::kSceneLeftOut ? index.scene_of_pair[pair] : -1};
}

inline int SceneCount(const Index& index) { return std::ranges::max(index.scene_of_pair) + 1; }

// Whether anything remains to learn from once the fold is left out.
inline bool IsPossible(const Index& index, Fold fold) {
  return (fold == Fold::kSceneLeftOut ? SceneCount(index) : index.scene_of_pair.size()) > 1;
}

inline Fold StrictestFold(const Index& index) {
  return IsPossible(index, Fold::kSceneLeftOut) ? Fold::kSceneLeftOut : Fold::kPairLeftOut;
}

}  // namespace fathom
