// Gives an estimate the metres that the user measured, in this frame or in an earlier one.
#pragma once

#include "engine/pipeline.h"

namespace fathom {

// Holds what a stream remembers of the last frame whose measurements gave it metres. The stream
// moves the maps along with the picture.
struct CarriedEvidence {
  cv::Mat1f correction;  // This is empty if there is nothing to carry.
  cv::Mat1f uncertainty;
  Verdict verdict{};
  bool recorded = false;  // That frame's estimate was of a known place.
  int frames = 0;         // So many frames have used it since.
};

// Corrects `log_depth`, which is of `picture.given`, and updates the uncertainty, the verdict and
// the report of `estimate`. The estimate must have its uncertainty if there is any evidence.
void ApplyEvidence(const Picture& picture, const Measurements& measurements,
                   CarriedEvidence& carried, cv::Mat1f& log_depth, TracedEstimate& estimate);

}  // namespace fathom
