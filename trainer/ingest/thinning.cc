#include "trainer/ingest/thinning.h"

#include <algorithm>
#include <map>

#include <opencv2/imgproc.hpp>

#include "engine/base/natural_order.h"
#include "engine/dataset/pair.h"
#include "engine/stages/transfer/depth_maps.h"
#include "trainer/ingest/training_set.h"

namespace fathom {
namespace {

constexpr Grid kThumbnailGrid{32, 24};
// A cell has changed if its brightness relative to the image's, or its log depth, moves this far.
constexpr float kChangedBrightness = 0.25f;
constexpr float kChangedLogDepth = 0.15f;
// These two are shares of the cells. A quick turn changes about a fifth of them in 1/30 s, and
// unrelated photographs of rooms differ in over four fifths.
constexpr float kNovelShare = 0.2f;
constexpr float kMaxConsecutiveShare = 0.4f;

struct Thumbnail {
  std::array<float, kThumbnailGrid.cells()> brightness;
  std::array<float, kThumbnailGrid.cells()> log_depth;
};

// An unreadable pair has no thumbnail. It is kept, so that the trainer names its fault.
std::optional<Thumbnail> ReadThumbnail(const PairFiles& files, std::optional<double> units) {
  const absl::StatusOr<Pair> pair = ReadPair(files, units);
  if (!pair.ok()) return std::nullopt;
  cv::Mat1b grey;
  cv::resize(pair->frame.grey, grey, kThumbnailGrid.size(), 0, 0, cv::INTER_AREA);
  const float mean = std::max(cv::mean(grey)[0], 16.0);  // Noise in the dark is no change.
  Thumbnail thumbnail{};
  std::transform(grey.begin(), grey.end(), thumbnail.brightness.begin(),
                 [&](uint8_t level) { return level / mean; });
  const cv::Mat1f log_depth = ResampleMeasured(pair->depth_m, kThumbnailGrid.size());
  std::copy(log_depth.begin(), log_depth.end(), thumbnail.log_depth.begin());
  return thumbnail;
}

// Holes come and go in a sensor's depth. They are NaN, and so count as no change.
float ChangedShare(const Thumbnail& a, const Thumbnail& b) {
  int changed = 0;
  for (int i = 0; i < kThumbnailGrid.cells(); ++i) {
    changed += static_cast<int>(std::abs(a.brightness[i] - b.brightness[i]) > kChangedBrightness) |
               static_cast<int>(std::abs(a.log_depth[i] - b.log_depth[i]) > kChangedLogDepth);
  }
  return static_cast<float>(changed) / kThumbnailGrid.cells();
}

bool AreConsecutiveFrames(const Dataset& dataset, const std::vector<int>& frames,
                          std::optional<double> units) {
  constexpr int kProbes = 16;
  if (std::ranges::any_of(frames, [&](int i) { return dataset.pairs[i].inter_frame; })) return true;
  int alike = 0;
  int unlike = 0;
  for (const int i : EvenSample(frames.size(), kProbes)) {
    const auto first = ReadThumbnail(dataset.pairs[frames[i]], units);
    const auto second = ReadThumbnail(dataset.pairs[frames[i + 1]], units);
    if (first && second) ++(ChangedShare(*first, *second) < kMaxConsecutiveShare ? alike : unlike);
    if (unlike > kProbes / 4) return false;
  }
  return alike > 3 * unlike;
}

// Returns the candidates that differ from every one kept before them, so a view that the camera
// returns to is kept once.
std::vector<int> NovelFrames(const Dataset& dataset, const std::vector<int>& candidates,
                             std::optional<double> units, const Workers& workers) {
  // Even a camera that never moves must leave enough pairs for the networks and their scores.
  constexpr int kMinKept = 30;
  std::vector<std::optional<Thumbnail>> thumbnails(candidates.size());
  workers.Run("Thinning frames", candidates.size(),
              [&](int i) { thumbnails[i] = ReadThumbnail(dataset.pairs[candidates[i]], units); });
  const std::vector<int> always = EvenSample(candidates.size(), kMinKept);
  std::vector<const Thumbnail*> seen;
  std::vector<int> kept;
  for (int i = 0; i < candidates.size(); ++i) {
    if (const std::optional<Thumbnail>& thumbnail = thumbnails[i]) {
      const bool repeats = std::any_of(seen.rbegin(), seen.rend(), [&](const Thumbnail* other) {
        return ChangedShare(*thumbnail, *other) < kNovelShare;
      });
      if (repeats && !std::ranges::binary_search(always, i)) continue;
      seen.push_back(&*thumbnail);
    }
    kept.push_back(candidates[i]);
  }
  return kept;
}

}  // namespace

std::vector<int> KeyFramesIfEnough(const Dataset& dataset, const std::vector<int>& pairs,
                                   int enough) {
  std::vector<int> key_frames = pairs;
  std::erase_if(key_frames, [&](int i) { return dataset.pairs[i].inter_frame; });
  return key_frames.size() >= enough ? key_frames : pairs;
}

std::vector<FrameRun> FindRuns(const Dataset& dataset,
                               std::optional<double> depth_units_per_metre) {
  std::map<std::pair<std::string, std::string>, std::vector<int>> groups;
  for (int i = 0; i < dataset.pairs.size(); ++i)
    groups[{dataset.pairs[i].depth.parent_path(), dataset.pairs[i].scene}].push_back(i);
  std::vector<FrameRun> runs;
  int total = 0;
  for (auto& [place, frames] : groups) {
    if (frames.size() < kMinRunFrames) continue;
    // The frames of one file are listed in order already.
    std::ranges::stable_sort(frames, NaturalLess, [&](int i) -> const std::string& {
      return dataset.pairs[i].image.native();
    });
    if (!AreConsecutiveFrames(dataset, frames, depth_units_per_metre)) continue;
    total += frames.size();
    runs.push_back({std::move(frames)});
  }
  // A recording in several parts is sampled like one whole, but many recordings each keep about two
  // frames a second.
  constexpr double kMaxSharedStride = 15;
  const double stride = std::clamp<double>(1.0 * total / kMaxRunFrames, 1, kMaxSharedStride);
  for (FrameRun& run : runs) {
    // Reading any other frames of a long video means decoding all of it.
    constexpr int kEnoughKeyFrames = 200;
    run.candidates = EvenSample(KeyFramesIfEnough(dataset, run.frames, kEnoughKeyFrames),
                                std::min(cvRound(run.frames.size() / stride), kMaxRunFrames));
  }
  return runs;
}

Thinned ThinRuns(Dataset& dataset, std::optional<double> depth_units_per_metre,
                 const Workers& workers) {
  Thinned thinned;
  std::vector<bool> dropped(dataset.pairs.size());
  for (const FrameRun& run : FindRuns(dataset, depth_units_per_metre)) {
    const std::vector<int> kept =
        NovelFrames(dataset, run.candidates, depth_units_per_metre, workers);
    for (const int frame : run.frames) dropped[frame] = true;
    for (const int frame : kept) dropped[frame] = false;
    thinned.frames += run.frames.size();
    thinned.kept += kept.size();
  }
  std::erase_if(dataset.pairs,
                [&](const PairFiles& pair) { return dropped[&pair - dataset.pairs.data()]; });
  return thinned;
}

}  // namespace fathom
