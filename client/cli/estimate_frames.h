// Writes steady depth for the frames of a video or of a sequence of images.
#pragma once

#include "client/cli/estimate_batch.h"

namespace fathom {

struct NamedImage {
  Input input;
  OutputName name;
};

// Each frame's results are named as a photograph's would be.
void EstimateSequence(EstimateBatch& batch, std::span<const NamedImage> frames);

// The frames' results are numbered from 0, in the folder `video.name.base`.
void EstimateVideo(EstimateBatch& batch, const NamedImage& video);

}  // namespace fathom
