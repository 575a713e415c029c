#include "tools/change_detector/revisits.h"

#include <opencv2/imgproc.hpp>

#include "engine/rooms/rearrange.h"
#include "engine/rooms/render.h"
#include "tools/change_detector/disturb.h"

namespace fathom {
namespace {

constexpr int kFirstRoom = 1'000'000;  // Tests and benchmarks use rooms with far lower numbers.

cv::Mat Nearest(const cv::Mat& plane, Grid grid) {
  cv::Mat resized;
  cv::resize(plane, resized, grid.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  return resized;
}

RevisitExample Unchanged(std::vector<Rgbd> recording, const cv::Mat3b& image) {
  return {std::move(recording), image.clone(), cv::Mat1b::zeros(image.size()),
          cv::Mat1b::zeros(image.size())};
}

void AddCutOuts(const Sequence& photographs, int count, cv::RNG& random, RevisitExample& example) {
  for (; count > 0; --count) {
    const cv::Mat1b mask = PasteCutOut(photographs, random, example.image);
    example.changed |= mask;
    example.removed &= ~mask;
  }
}

int SomeCutOuts(cv::RNG& random) { return std::array{0, 0, 1, 1, 1, 2}[random(6)]; }

}  // namespace

RevisitExample RevisitRoom(const Sequence& photographs, cv::RNG& random) {
  const Room bare = MakeRoom(kFirstRoom + random(kFirstRoom));
  Viewpoint viewpoint = MakeViewpoint(bare, random.next());
  viewpoint.size = kFrameGrid.size();
  Room before = bare;
  Room after = bare;
  const int kind = random(10);
  if (kind < 5) Rearrange(after, viewpoint, random.next());
  if (kind == 5) AddThing(before, viewpoint, random.next());

  std::vector<Rgbd> recording;
  for (int views = 1 + random(2); views > 0; --views) {
    Viewpoint from = views == 1 ? viewpoint : MakeViewpoint(bare, random.next());
    from.size = viewpoint.size;
    const Rendering view = Render(before, from);
    recording.push_back({view.image, Nearest(view.depth_m, kViewGrid)});
  }
  const cv::Vec3f start = viewpoint.position;
  Revisit(after, viewpoint, random.next());
  if (random(3) == 0)
    viewpoint.position = start + (viewpoint.position - start) * random.uniform(0.0f, 1.0f);
  const Rendering now = Render(after, viewpoint);
  RevisitExample example = Unchanged(std::move(recording), now.image);
  if (kind <= 5) {
    viewpoint.size = kViewGrid.size();
    const cv::Mat1f was_m = Render(before, viewpoint).depth_m;
    const cv::Mat1f is_m = Render(after, viewpoint).depth_m;
    example.changed = Nearest(ChangedPixels(is_m, was_m), kFrameGrid);
    example.removed = example.changed & Nearest(is_m > was_m, kFrameGrid);
  }
  AddCutOuts(photographs, kind == 6, random, example);
  if (random(3) == 0) example.image = Relight(example.image, random);
  return example;
}

RevisitExample RevisitPhotograph(const Sequence& sequence, const Sequence& photographs,
                                 cv::RNG& random) {
  const Rgbd& original = sequence[random(sequence.size())];
  Rgbd stored{original.image.clone(), original.depth_m.clone()};
  cv::Mat1b gone = cv::Mat1b::zeros(kFrameGrid.size());
  if (random(3) == 0) {
    gone = PasteCutOut(photographs, random, stored.image);
    const cv::Mat1b covered = Nearest(gone, kViewGrid);
    double nearest_m = 1;
    cv::minMaxIdx(stored.depth_m, &nearest_m, nullptr, nullptr, nullptr,
                  covered & (stored.depth_m > 0));
    stored.depth_m.setTo(nearest_m * random.uniform(0.7, 1.0), covered);
  }
  // The warp is not an exact rotation, to simulate the error of a real registration.
  const float focal = 0.81f * kFrameGrid.width;
  const cv::Matx33f lens(focal, 0, kFrameGrid.width / 2.0f, 0, focal, kFrameGrid.height / 2.0f, 0,
                         0, 1);
  const auto small = [&](double deviation) -> float { return random.gaussian(deviation); };
  const cv::Vec3f turn(small(0.03), small(0.05), small(0.04));
  const float zoom = random.uniform(1.0f, 1.15f);
  const cv::Matx33f warp = lens *
                           cv::Matx33f(zoom + small(0.008), -turn[2] + small(0.008), turn[1],
                                       turn[2], zoom, -turn[0], -turn[1], turn[0], 1) *
                           lens.inv();
  RevisitExample example = Unchanged({stored}, original.image);
  cv::warpPerspective(original.image, example.image, warp, kFrameGrid.size(), cv::INTER_LINEAR,
                      cv::BORDER_REFLECT);
  cv::warpPerspective(gone, example.removed, warp, kFrameGrid.size(), cv::INTER_NEAREST);
  example.changed = example.removed.clone();
  AddCutOuts(photographs, SomeCutOuts(random), random, example);
  example.image = Relight(example.image, random);
  return example;
}

RevisitExample RevisitFrame(const Sequence& video, const Sequence& photographs, cv::RNG& random) {
  const int frame = random(video.size());
  const int views = 1 + random(4);
  std::vector<Rgbd> recording;
  for (int tries = 0; tries < 20 && recording.size() < views; ++tries) {
    const int other = frame + random.uniform(-3, 4);
    if (other != frame && other >= 0 && other < video.size()) recording.push_back(video[other]);
  }
  RevisitExample example = Unchanged(std::move(recording), video[frame].image);
  AddCutOuts(photographs, SomeCutOuts(random), random, example);
  if (random(2) == 0) example.image = Relight(example.image, random);
  return example;
}

}  // namespace fathom
