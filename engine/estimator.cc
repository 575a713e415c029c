#include "engine/estimator.h"

#include <algorithm>

#include <absl/strings/str_join.h>

#include "engine/base/without_ipp.h"
#include "engine/refine/segmentation.h"
#include "engine/register/registration.h"
#include "engine/simd/interpolate.h"
#include "engine/transfer/fuse.h"

namespace fathom {
namespace {

absl::StatusOr<Method> ChooseMethod(const Model& model, std::optional<Method> wanted) {
  const std::vector<Method> methods = MethodsOf(model);
  if (!wanted) return methods.back();
  if (std::ranges::count(methods, *wanted) > 0) return *wanted;
  return absl::FailedPreconditionError(absl::StrCat(
      "model version ", model.version, " has no method '", Name(*wanted), "'; it has ",
      absl::StrJoin(methods, ", ", [](std::string* out, Method m) { out->append(Name(m)); })));
}

// Registered depth has its edges in place already, and averaging would only blunt them.
cv::Mat1f Refine(const Frame& frame, const Prior& prior) {
  const cv::Mat1f log_depth = ResizePlane(prior.log_depth, kFrameGrid.size());
  cv::Mat1f averaged = AverageBySegment(Segment(frame.colour), log_depth);
  if (prior.trust.empty()) return averaged;
  return averaged + ResizePlane(prior.trust, kFrameGrid.size()).mul(log_depth - averaged);
}

}  // namespace

std::vector<Method> MethodsOf(const Model& /*model*/) { return {Method::kTransfer}; }

absl::StatusOr<Estimate> EstimateDepth(const Model& model, std::string_view image,
                                       const EstimateOptions& options) {
  const WithoutIpp without_ipp;
  Estimate estimate{};
  ASSIGN_OR_RETURN(estimate.method, ChooseMethod(model, options.method));

  ASSIGN_OR_RETURN(const Frame frame, DecodeFrame(image, options.max_pixels));
  estimate.image_size = frame.image.size;
  estimate.times.Finish(Stage::kDecode);

  const Signature signature = Embed(model.embedding, Describe(frame.grey));
  estimate.times.Finish(Stage::kDescribe);

  const SearchResult found = Search(model.index, signature, options.search);
  estimate.neighbours = ChooseNeighbours(model.index, found.candidates);
  estimate.comparisons = found.comparisons;
  estimate.times.Finish(Stage::kRetrieve);

  Prior prior{.log_depth = Fuse(model.coarse_depths, estimate.neighbours).log_depth};
  estimate.times.Finish(Stage::kFuse);

  if (options.registration &&
      RevisitEvidence(model.index, found.candidates) >= model.index.revisit_margin) {
    const std::vector<RegisteredView> views =
        Register(MakeView(frame), model.views, RegistrationCandidates(found.candidates));
    prior = Combine(views, prior.log_depth);
    estimate.registered_views = views.size();
    estimate.times.Finish(Stage::kRegister);
  }

  cv::exp(options.refinement ? Refine(frame, prior) : prior.log_depth, estimate.depth_m);
  estimate.times.Finish(Stage::kRefine);
  return estimate;
}

}  // namespace fathom
