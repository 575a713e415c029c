// From the engine's estimate to a reply.
#pragma once

#include "engine/estimator.h"
#include "engine/stereo/stereo.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// What stock gRPC clients accept.
inline constexpr int kStockMessageBytes = 4 << 20;
inline constexpr int kReplyBudgetBytes = kStockMessageBytes - 1024;  // The other fields need less.

// Resizes `values` straight into the message.
void FillFloats(const cv::Mat1f& values, cv::Size size, v1::Map& map);

// Every field but the maps and the stereo picture.
void FillReply(const Model& model, const Estimate& estimate, v1::EstimateDepthResponse& reply);

// Those of them that `request` asks for. The time is booked to `estimate`.
absl::Status FillPictures(Estimate& estimate, const Scene& scene,
                          const v1::EstimateDepthRequest& request,
                          v1::EstimateDepthResponse& reply);

}  // namespace fathom
