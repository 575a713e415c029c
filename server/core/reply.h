// Converts the engine's estimate to a reply.
#pragma once

#include "engine/estimator.h"
#include "engine/io/formats/picture_file.h"
#include "engine/stereo/stereo.h"
#include "fathom/v1/depth.pb.h"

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

// Fills in what the reply says beside its maps or its picture.
void FillSummary(const Model& model, const Estimate& estimate, v1::EstimateDepthResponse& reply);

// Fills in the maps that `request` asks for. A stream gives `shot_range`, so that its previews and
// grey maps do not flicker.
absl::Status FillMaps(const Estimate& estimate, std::optional<ViewRange> shot_range,
                      const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply);

absl::Status FillStereo(const Scene& scene, const PictureTags& tags,
                        const v1::EstimateDepthRequest& request, v1::EstimateDepthResponse& reply);

// Refuses a reply that protobuf can't serialise, on which gRPC would abort the process.
absl::Status CheckReplySize(const google::protobuf::Message& reply);

absl::Status FillModelInfo(const Model& model, v1::GetModelInfoResponse& reply);

}  // namespace fathom
