// Decides whether an estimate's metres can be trusted.
#pragma once

#include <optional>
#include <span>

#include "engine/stages/judge/verdict.h"
#include "engine/stages/register/registration.h"
#include "engine/stages/retrieve/neighbours.h"

namespace fathom {

// Describes how far an image is from the data that the model was calibrated on.
struct DomainShift {
  float novelty = 0;         // See Novelty().
  bool by_backbone = false;  // True if novelty was measured on the backbone's descriptor.
  int training_scenes = 0;
  std::optional<float> zoom;  // See ZoomOf().
  cv::Mat1f decoder_doubt;    // See BackboneOutput.
};

// Returns the query's focal length divided by its neighbours', if both are known.
std::optional<float> ZoomOf(const Camera& query, std::span<const Camera> camera_of_pair,
                            std::span<const Neighbour> neighbours);

// Returns whether the query could be a whole frame from the camera of one of its neighbours.
bool HasTrainingShape(const Camera& query, std::span<const Camera> camera_of_pair,
                      std::span<const Neighbour> neighbours);

// Returns whether an image is nearly uniform, as behind a lens cap. Its scale is always relative.
bool IsBlank(const cv::Mat1b& grey);

// Returns whether registered views cover enough of the image to say that it shows a recorded place.
bool IsKnownPlace(const Prior& prior);

// Decides whether the scale is metric. `calibrated` says whether training measured the error in new
// places, and `same_camera` whether the image is a whole frame from the training camera.
Verdict JudgeScale(const Prior& prior, const DomainShift& shift, bool calibrated, bool same_camera);

}  // namespace fathom
