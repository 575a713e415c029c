// Measures how well a model detects changes to a recorded place, and its rate of false positives.
#include <map>

#include <absl/strings/str_format.h>

#include "common/flags.h"
#include "common/run.h"
#include "engine/base/random.h"
#include "engine/dataset/scores.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "engine/rooms/rearrange.h"
#include "engine/rooms/render.h"
#include "engine/simd/interpolate.h"
#include "tools/change_detector/disturb.h"

namespace fathom {
namespace {

constexpr int kViewsPerRoom = 3;
constexpr double kMinChangedShare = 0.01;

struct Trial {
  Rgbd unchanged;
  cv::Mat3b changed;
  cv::Mat1b mask;
  cv::Mat1b nearer;  // This marks the part of `mask` where a new object stands.
};

// Renders the revisits of `fathom-rooms --revisit`, before and after rearranging each room.
std::vector<Trial> RoomTrials(int rooms) {
  std::vector<Trial> trials;
  for (int i = 0; i < rooms * kViewsPerRoom; ++i) {
    Room room = MakeRoom(i / kViewsPerRoom);
    const int seed = 1000 * (i / kViewsPerRoom) + i % kViewsPerRoom;
    Viewpoint viewpoint = MakeViewpoint(room, seed);
    Revisit(room, viewpoint, seed);
    const Rendering before = Render(room, viewpoint);
    Rearrange(room, viewpoint, seed);
    const Rendering now = Render(room, viewpoint);
    const cv::Mat1b mask = ChangedPixels(now.depth_m, before.depth_m);
    trials.push_back(
        {{before.image, before.depth_m}, now.image, mask, mask & (now.depth_m < before.depth_m)});
  }
  return trials;
}

absl::StatusOr<Sequence> ReadAll(const fs::path& folder) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder));
  Sequence all;
  for (const PairFiles& files : dataset.pairs) {
    ASSIGN_OR_RETURN(const Pair pair, ReadPair(files, {}));
    ASSIGN_OR_RETURN(const Image image, DecodeImage(pair.image_file));
    all.push_back({image.pixels, pair.depth_m});
  }
  return all;
}

std::vector<Trial> PastedTrials(const Sequence& revisits, const Sequence& photographs) {
  std::vector<Trial> trials;
  cv::RNG random = SeededRandom(0);
  for (const Rgbd& revisit : revisits) {
    cv::Mat3b changed = revisit.image.clone();
    const cv::Mat1b mask = PasteCutOut(photographs, random, changed);
    trials.push_back({revisit, changed, mask, mask});
  }
  return trials;
}

double Share(const cv::Mat& mask, const cv::Mat& within = {}) {
  return cv::mean(mask, within)[0] / 255;
}

absl::Status Measure(const Model& model, Method method, const std::vector<Trial>& trials) {
  std::map<std::string_view, std::vector<double>> figures;
  cv::RNG random = SeededRandom(1);
  for (const Trial& trial : trials) {
    const auto estimate = [&](const cv::Mat3b& image) {
      return EstimateImage(model, {image, {image.size()}}, {.method = method, .uncertainty = true});
    };
    const auto whole = [&](const cv::Mat1f& plane) {
      return plane.empty() ? cv::Mat1f(trial.mask.size(), 0)
                           : ResizePlane(plane, trial.mask.size());
    };
    const Estimate before = estimate(trial.unchanged.image);
    ASSIGN_OR_RETURN(const Scores scores, Score(before.depth_m, trial.unchanged.depth_m));
    figures["unchanged: AbsRel"].push_back(scores.abs_rel);
    figures["unchanged: marked"].push_back(Share(whole(before.changed) > 0.5));
    figures["relit: marked"].push_back(
        Share(whole(estimate(Relight(trial.unchanged.image, random)).changed) > 0.5));
    if (before.registered_views == 0 || Share(trial.mask) < kMinChangedShare) continue;

    const Estimate now = estimate(trial.changed);
    const cv::Mat1b marked = whole(now.changed) > 0.5;
    figures["changed: registered"].push_back(now.registered_views > 0);
    figures["changed: IoU"].push_back(Share(marked & trial.mask, marked | trial.mask));
    if (Share(trial.nearer) < kMinChangedShare) continue;
    figures["new: mostly 10% nearer"].push_back(
        Share(whole(now.depth_m) < 0.9 * whole(before.depth_m), trial.nearer) > 0.5);
    figures["new: mostly u >= 0.15"].push_back(Share(whole(now.uncertainty) >= 0.15, trial.nearer) >
                                               0.5);
  }
  for (const auto& [name, values] : figures) {
    absl::PrintF("%-9s %-24s %.4f of %d\n", Name(method), name, cv::mean(values)[0], values.size());
  }
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  fs::path models;
  fs::path revisits;
  fs::path photographs;
  int rooms = 40;
  CLI::App app("Measures how changes to a recorded place are noticed.", "fathom-changes");
  app.add_option("--models", models)->required();
  app.add_option("--rooms", rooms, "How many rendered rooms the model knows");
  app.add_option("--revisits", revisits, "Or a data set of a place that it knows")
      ->needs(app.add_option("--cut-from", photographs, "A data set to take cut-outs from"));
  return RunProgram(app, argc, argv, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Model model, LoadVersion(models, 1));
    std::vector<Trial> trials;
    if (revisits.empty()) {
      trials = RoomTrials(rooms);
    } else {
      ASSIGN_OR_RETURN(const Sequence frames, ReadAll(revisits));
      ASSIGN_OR_RETURN(const Sequence sources, ReadAll(photographs));
      trials = PastedTrials(frames, sources);
    }
    for (const Method method : MethodsOf(model)) {
      if (method != Method::kStack) RETURN_IF_ERROR(Measure(model, method, trials));
    }
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
