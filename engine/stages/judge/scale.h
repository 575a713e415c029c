// Decides whether an estimate's metres can be trusted.
#pragma once

#include <optional>
#include <span>

#include "engine/stages/judge/verdict.h"
#include "engine/stages/register/registration.h"
#include "engine/stages/retrieve/neighbours.h"

namespace fathom {

// Says how far an image is from what the model was calibrated on.
struct DomainShift {
  float novelty = 0;         // See Novelty().
  bool by_backbone = false;  // The novelty was measured on the backbone's descriptor.
  int training_scenes = 0;
  std::optional<float> zoom;  // See ZoomOf().
  cv::Mat1f decoder_spread;   // It is empty unless several decoders ran.
};

// Returns the query's focal length over that of its neighbours, if both are known.
std::optional<float> ZoomOf(const Camera& query, std::span<const Camera> camera_of_pair,
                            std::span<const Neighbour> neighbours);

// Returns whether the query could be a whole frame from the camera of one of its neighbours.
bool HasTrainingShape(const Camera& query, std::span<const Camera> camera_of_pair,
                      std::span<const Neighbour> neighbours);

// Returns whether an image is nearly uniform, as behind a lens cap. Its scale is always relative.
bool IsBlank(const cv::Mat1b& grey);

// Returns whether enough of the image rests on recorded views to say that it shows their place.
bool IsKnownPlace(const Prior& prior);

// `calibrated` says whether training measured the error in new places, and `same_camera` whether
// the image is a whole frame from the camera of training.
Verdict JudgeScale(const Prior& prior, const DomainShift& shift, bool calibrated, bool same_camera);

}  // namespace fathom
