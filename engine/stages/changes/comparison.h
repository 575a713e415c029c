// Sets a photograph beside what the recording says that its camera should see.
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
  // On kChangeGrid and without holes: the recorded log depth, whether or not it still holds.
  cv::Mat1f recorded;
  // Measures of likeness and difference, with a row for each of kChangeTokens.
  Matrix tokens;
};

// There is at least one view, and `prior` is their combination. It needs only the grey picture and
// the depth that every model holds of a view.
Comparison CompareWithRecording(const Frame& frame, const View& query,
                                std::span<const RegisteredView> views,
                                std::span<const StoredView> view_of_pair, const Prior& prior);

}  // namespace fathom
