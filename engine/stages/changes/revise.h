#pragma once

#include "engine/stages/changes/detector.h"

namespace fathom {

// Where the place has changed, takes the recording out of `prior`, and puts in `shape`: this
// image's own log depth, on any grid, at the scale of what is unchanged around it. Where the shape
// is empty or misses the change, geometry stands in: a new thing is upright and in front of all
// that it hides, and what was behind a thing that has gone continues its farther surroundings.
void ReviseChanged(const SceneChanges& changes, const cv::Mat1f& recorded, const cv::Mat1f& shape,
                   Prior& prior);

}  // namespace fathom
