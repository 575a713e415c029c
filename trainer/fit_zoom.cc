#include "trainer/fit_zoom.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/simd/interpolate.h"
#include "trainer/shots.h"

namespace fathom {
namespace {

constexpr int kSample = 200;
constexpr float kZoom = 1.5f;

cv::Rect Centre(cv::Size size) {
  const cv::Point margin(size.width * (1 - 1 / kZoom) / 2, size.height * (1 - 1 / kZoom) / 2);
  return {margin, cv::Point(size) - margin};
}

}  // namespace

absl::StatusOr<float> FitZoomResponse(const Rehearsal& rehearsal, Method method,
                                      const Workers& workers) {
  const Fold fold = StrictestFold(rehearsal.model.index);
  const std::vector<int> pairs = EvenSample(rehearsal.set.pairs.size(), kSample);
  std::vector<float> shortfalls(pairs.size());
  RETURN_IF_ERROR(
      workers.Try(absl::StrCat("Zooming ", Name(method)), pairs.size(), [&](int i) -> absl::Status {
        ASSIGN_OR_RETURN(const Frame frame, rehearsal.set.ReadFrame(pairs[i], kSharpSize));
        EstimateOptions options = rehearsal.OptionsFor(pairs[i], fold, method);
        options.registration = options.refinement = false;
        const auto log_depth_of = [&](const cv::Mat3b& pixels) {
          options.fov_degrees.reset();
          const Estimate estimate =
              EstimateFrame(rehearsal.model, MakeFrame({pixels, pixels.size()}), options);
          return ResizePlane(estimate.trace.log_depth, kViewGrid.size());
        };
        const cv::Mat3b& whole = frame.image.pixels;
        const cv::Mat3b centre = whole(Centre(whole.size())).clone();
        shortfalls[i] = cv::mean(log_depth_of(whole)(Centre(kViewGrid.size())))[0];
        Sight sight;
        if (method == Method::kAccurate) {
          sight = SeeAsNew(rehearsal.model, rehearsal.parts, *rehearsal.tokens, pairs[i],
                           {centre, centre.size()});
          options.sight = &sight;
        }
        shortfalls[i] -= cv::mean(log_depth_of(centre))[0];
        return absl::OkStatus();
      }));
  const float mean = std::reduce(shortfalls.begin(), shortfalls.end()) / shortfalls.size();
  return std::clamp(mean / std::log(kZoom), 0.0f, 1.0f);
}

}  // namespace fathom
