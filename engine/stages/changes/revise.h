#pragma once

#include "engine/stages/changes/detector.h"

namespace fathom {

// Where the scene has changed, replaces the recorded depth in `prior` with `shape`, scaled to match
// the unchanged surroundings. `shape` is the log depth predicted from this image alone, on any
// grid. If `shape` is empty or misses the change, two geometric rules apply instead: an added
// object is upright and in front of everything it hides, and the background behind a removed object
// continues its farther surroundings.
void ReviseChanged(const SceneChanges& changes, const cv::Mat1f& recorded, const cv::Mat1f& shape,
                   Prior& prior);

}  // namespace fathom
