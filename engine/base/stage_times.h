// Measures how long each stage of a request takes.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace fathom {

enum class Stage : uint8_t {
  kDecode,
  kRectify,
  kTrack,
  kBackbone,
  kDescribe,
  kRetrieve,
  kFuse,
  kStack,
  kRegister,
  kRefine,
  kJudge,
  kAlign,
  kStereo,
  kEncode
};

inline constexpr auto kStageNames = std::to_array<std::string_view>(
    {"decode", "rectify", "track", "backbone", "describe", "retrieve", "fuse", "stack", "register",
     "refine", "judge", "align", "stereo", "encode"});

class StageTimes {
 public:
  // Adds the time since the last call, or since construction, to the total of `stage`.
  void Finish(Stage stage) {
    const Clock::time_point now = Clock::now();
    seconds_[static_cast<int>(stage)] += std::chrono::duration<double>(now - last_).count();
    last_ = now;
  }

  // Returns the totals in the order of kStageNames. A stage that did not run has zero.
  const auto& seconds() const { return seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_ = Clock::now();
  std::array<double, kStageNames.size()> seconds_{};
};

}  // namespace fathom
