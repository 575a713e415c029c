// Compares a photograph with what the recorded views predict from the same camera pose.
#pragma once

#include <span>

#include "engine/stages/backbone/decoder.h"
#include "engine/stages/register/registration.h"

namespace fathom {

inline constexpr Grid kChangeGrid{80, 60};
inline constexpr Grid kChangeTokens{kChangeGrid.width / kCellSide, kChangeGrid.height / kCellSide};
inline constexpr int kChangePlanes = 16;
inline constexpr int kChangeInputs = kChangePlanes * kCellSide * kCellSide;

struct Comparison {
  // The recorded log depth, on kChangeGrid and without holes, including where the scene has
  // changed.
  cv::Mat1f recorded;
  // Similarity and difference features, with one row for each cell of kChangeTokens.
  Matrix tokens;
};

// Computes the change detector's input. `views` must not be empty, and `prior` is their fusion.
// Only a view's grey image and depth are needed, which every model stores.
Comparison CompareWithRecording(const Frame& frame, const View& query,
                                std::span<const RegisteredView> views,
                                const Records<StoredView>& view_of_pair, const Prior& prior);

}  // namespace fathom
