// Answers a picture on the calling thread. The service's workers call these functions, and so does
// an edge that needs no queue.
#pragma once

#include "server/core/metrics.h"
#include "server/core/request.h"

namespace fathom {

// `options` come from ReadStillOptions().
absl::Status AnswerStill(const Model& model, SentPicture picture,
                         const v1::EstimateDepthRequest& request, EstimateOptions options,
                         Metrics& metrics, v1::EstimateDepthResponse& reply);

// Holds a stream's settings, and the checked options that they stand for.
struct StreamPlan {
  v1::StreamSettings settings;
  EstimateOptions options;
  StreamOptions stream;
};

absl::StatusOr<StreamPlan> PlanStream(const Model& model, const v1::StreamSettings& settings,
                                      const EstimateOptions& defaults);

// `frames` was made with the plan's options. This leaves the reply's `frame_index` alone.
absl::Status AnswerFrame(const Model& model, SentPicture picture, const StreamPlan& plan,
                         DepthStream& frames, Metrics& metrics, v1::StreamDepthResponse& reply);

}  // namespace fathom
