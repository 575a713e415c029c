// Turns a request's evidence and depth maps into the engine's types, and the engine's report into a
// reply.
#pragma once

#include "engine/base/measurements.h"
#include "engine/own_depth.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// Returns the memory that the message itself holds. This parses nothing.
int64_t SentBytes(const v1::Hint& map);
int64_t SentBytes(const v1::Evidence& evidence);

// Bounds the further memory that using the evidence takes. Refuses an over-large hint, from its
// header.
absl::StatusOr<int64_t> BytesToUse(const v1::Hint& map, int64_t max_pixels);
absl::StatusOr<int64_t> BytesToUse(const v1::Evidence& evidence, int64_t max_pixels);

// Decodes any hint, whose size must have passed BytesToUse(). The result has yet to pass
// Measurements::Check().
absl::StatusOr<Measurements> ReadEvidence(const v1::Evidence& evidence);

// Decodes a stereo request's own depth map, whose size must have passed BytesToUse().
absl::StatusOr<Scene> ReadOwnDepth(const v1::Stereo& stereo, const Image& image);

// Leaves the reply's `evidence` unset if there is nothing to report.
void FillEvidenceReport(const EvidenceReport& report, v1::EstimateDepthResponse& reply);

}  // namespace fathom
