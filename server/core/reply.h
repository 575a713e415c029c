// Converts the engine's estimate to a reply.
#pragma once

#include "engine/estimator.h"
#include "engine/stereo/stereo.h"
#include "fathom/v1/depth.pb.h"
#include "server/core/metrics.h"

namespace fathom {

// Stock gRPC clients accept messages up to this size.
inline constexpr int kStockMessageBytes = 4 << 20;
// The margin covers the other fields.
inline constexpr int kReplyBudgetBytes = kStockMessageBytes - 1024;

// Returns the encoding that `request` asks for, or the default.
inline v1::Encoding EncodingOf(const v1::EstimateDepthRequest& request) {
  return request.encoding() == v1::ENCODING_UNSPECIFIED ? v1::ENCODING_FLOAT32 : request.encoding();
}

// Resizes `values` straight into the message.
void FillFloats(const cv::Mat1f& values, cv::Size size, v1::Map& map);

// Fills `reply` with the maps or the stereo picture that `request` asks for, and counts the
// estimate in `metrics`.
absl::Status FillReply(const Model& model, Estimate& estimate, const Scene& scene,
                       const v1::EstimateDepthRequest& request, Metrics& metrics,
                       v1::EstimateDepthResponse& reply);

// Refuses a reply that protobuf can't serialise, on which gRPC would abort the process.
absl::Status CheckReplySize(const google::protobuf::Message& reply);

absl::Status FillModelInfo(const Model& model, v1::GetModelInfoResponse& reply);

}  // namespace fathom
