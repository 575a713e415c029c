// From a request to the engine's options, and from its estimate to the reply.
#pragma once

#include "engine/estimator.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// What stock gRPC clients accept.
inline constexpr int kStockMessageBytes = 4 << 20;

// Checks every field but the image.
absl::StatusOr<EstimateOptions> ReadOptions(const v1::EstimateDepthRequest& request);

// At most what answering takes in memory, by the image's header. An over-large image is an error.
absl::StatusOr<int64_t> BytesNeeded(const v1::EstimateDepthRequest& request, int64_t max_pixels);

// Resizes `values` straight into the message.
void FillFloats(const cv::Mat1f& values, cv::Size size, v1::Map& map);

absl::Status FillReply(const Estimate& estimate, const v1::EstimateDepthRequest& request,
                       v1::EstimateDepthResponse& reply);

}  // namespace fathom
