#include "engine/rooms/rearrange.h"

#include <cmath>

#include "engine/base/random.h"

namespace fathom {

void AddThing(Room& room, const Viewpoint& viewpoint, uint64_t seed) {
  cv::RNG random = SeededRandom(seed);
  const float bearing =
      (viewpoint.yaw_degrees + viewpoint.fov_degrees * random.uniform(-0.4f, 0.4f)) * CV_PI / 180;
  const float room_ahead = room.shell.high[2] - viewpoint.position[2];
  const float distance = random.uniform(1.0f, std::max(0.7f * room_ahead, 1.5f));
  cv::Vec3f foot =
      viewpoint.position + distance * cv::Vec3f(std::sin(bearing), 0, std::cos(bearing));
  foot[0] = std::clamp(foot[0], room.shell.low[0] + 0.4f, room.shell.high[0] - 0.4f);
  const bool raised = random(4) == 0;
  foot[1] = raised ? -random.uniform(0.6f, 1.3f) : 0;
  const float height = raised ? random.uniform(0.15f, 0.6f) : random.uniform(0.7f, 1.8f);
  const cv::Vec3f half(random.uniform(0.08f, 0.35f), 0, random.uniform(0.08f, 0.25f));
  const Room other = MakeRoom(random.next());
  Material material = other.furniture[random(other.furniture.size())].material;
  if (random(4) == 0) material.contrast *= 0.1f;
  room.furniture.push_back({foot - half - cv::Vec3f(0, height, 0), foot + half, material});
}

void Rearrange(Room& room, const Viewpoint& viewpoint, uint64_t seed) {
  cv::RNG random = SeededRandom(seed);
  for (int changes = 1 + random(2); changes > 0; --changes) {
    const int kind = random(4);
    // MakeRoom() puts at least three cabinets first.
    const auto cabinet = room.furniture.begin() + random(3);
    if (kind == 0) {
      room.furniture.erase(cabinet);
    } else if (kind == 1) {
      const cv::Vec3f centre = (cabinet->low + cabinet->high) / 2;
      const cv::Vec3f step(-std::copysign(random.uniform(0.4f, 1.2f), centre[0]), 0,
                           centre[2] > 1 ? -random.uniform(0.0f, 1.0f) : 0);
      cabinet->low += step;
      cabinet->high += step;
    } else {
      AddThing(room, viewpoint, random.next());
    }
  }
}

cv::Mat1b ChangedPixels(const cv::Mat1f& depth_m, const cv::Mat1f& other_depth_m) {
  return cv::abs(depth_m - other_depth_m) > 0.01;
}

}  // namespace fathom
