#include "engine/rooms/room.h"

#include <cmath>

#include "engine/base/random.h"

namespace fathom {
namespace {

cv::RNG Random(uint64_t seed, uint64_t purpose) { return SeededRandom(seed * 4 + purpose); }

cv::Vec3f RandomColour(cv::RNG& random, float darkest, float lightest, float vividness) {
  const float grey = random.uniform(darkest, lightest);
  cv::Vec3f colour;
  for (float& channel : colour.val) channel = grey * (1 - random.uniform(0.0f, vividness));
  return colour;
}

Material RandomMaterial(cv::RNG& random, float darkest, float vividness, float tile_m,
                        float contrast) {
  return {.colour = RandomColour(random, darkest, 0.95f, vividness),
          .second_colour = RandomColour(random, 0.05f, 0.4f, vividness),
          .tile_m = tile_m * random.uniform(0.7f, 1.4f),
          .contrast = contrast,
          .seed = random.next()};
}

// Places a box by a random wall. `size` is its length along the wall, its height and its depth. The
// box is `lift` metres above the floor and `out` metres from the wall.
Box AgainstWall(const Box& shell, cv::RNG& random, cv::Vec3f size, float lift, float out) {
  // 0 is the left wall, 1 the right, and 2 or 3 the far one.
  const int wall = random.uniform(0, 4);
  const int along = wall < 2 ? 2 : 0;
  const int across = 2 - along;
  // The side walls stay clear at the back, where cameras stand.
  const float first = wall < 2 ? shell.low[2] + 1.6f : shell.low[0];
  Box box{};
  box.low[along] = random.uniform(first, shell.high[along] - size[0]);
  box.high[along] = box.low[along] + size[0];
  box.high[1] = -lift;
  box.low[1] = -lift - size[1];
  box.low[across] = wall == 0 ? shell.low[across] + out : shell.high[across] - out - size[2];
  box.high[across] = box.low[across] + size[2];
  return box;
}

void AddTable(Room& room, cv::RNG& random) {
  const cv::Vec3f size{random.uniform(0.9f, 1.5f), 0.06f, random.uniform(0.6f, 0.9f)};
  Box top = AgainstWall(room.shell, random, size, 0.7f, random.uniform(0.2f, 0.9f));
  top.material = RandomMaterial(random, 0.4f, 0.5f, 0.15f, 0.4f);
  room.furniture.push_back(top);
  constexpr float kLeg = 0.07f;
  for (const float x : {top.low[0], top.high[0] - kLeg}) {
    for (const float z : {top.low[2], top.high[2] - kLeg}) {
      room.furniture.push_back({{x, top.high[1], z}, {x + kLeg, 0, z + kLeg}, top.material});
    }
  }
}

Lighting RandomLighting(const Room& room, cv::RNG& random) {
  const cv::Vec3f& low = room.shell.low;
  return {.lamp = {low[0] * random.uniform(-0.6f, 0.6f), low[1] + 0.5f,
                   low[2] * random.uniform(-0.5f, 0.7f)},
          .tint = RandomColour(random, 0.75f, 1.25f, 0.2f),
          .ambient = random.uniform(0.3f, 0.55f)};
}

}  // namespace

Room MakeRoom(uint64_t seed) {
  cv::RNG random = Random(seed, 0);
  const cv::Vec3f half{random.uniform(1.7f, 3.0f), random.uniform(2.4f, 3.1f),
                       random.uniform(2.0f, 3.8f)};
  Room room{
      .shell = {-half, {half[0], 0, half[2]}, RandomMaterial(random, 0.75f, 0.2f, 0.5f, 0.1f)},
      .floor = RandomMaterial(random, 0.4f, 0.4f, 0.3f, 0.45f)};
  for (int cabinets = random.uniform(3, 7); cabinets > 0; --cabinets) {
    const cv::Vec3f size{random.uniform(0.5f, 1.5f), random.uniform(0.4f, 1.9f),
                         random.uniform(0.3f, 0.7f)};
    room.furniture.push_back(AgainstWall(room.shell, random, size, 0, 0));
    room.furniture.back().material = RandomMaterial(random, 0.4f, 0.7f, 0.2f, 0.7f);
  }
  for (int pictures = random.uniform(3, 7); pictures > 0; --pictures) {
    const cv::Vec3f size{random.uniform(0.4f, 1.1f), random.uniform(0.4f, 0.8f), 0.03f};
    room.furniture.push_back(AgainstWall(room.shell, random, size, random.uniform(1.0f, 1.5f), 0));
    room.furniture.back().material = RandomMaterial(random, 0.7f, 0.8f, 0.1f, 1);
  }
  AddTable(room, random);
  room.lighting = RandomLighting(room, random);
  return room;
}

Viewpoint MakeViewpoint(const Room& room, uint64_t seed) {
  cv::RNG random = Random(seed, 2);
  const cv::Vec3f& low = room.shell.low;
  return {.position = {low[0] * random.uniform(-0.4f, 0.4f), -random.uniform(1.2f, 1.6f),
                       low[2] + random.uniform(0.6f, 1.0f)},
          .yaw_degrees = random.uniform(-30.0f, 30.0f),
          .pitch_degrees = random.uniform(-14.0f, -4.0f),
          .roll_degrees = random.uniform(-2.0f, 2.0f)};
}

void Revisit(Room& room, Viewpoint& viewpoint, uint64_t seed) {
  cv::RNG random = Random(seed, 1);
  const float heading = random.uniform(0.0, CV_2PI);
  viewpoint.position += 0.5f * cv::Vec3f(std::cos(heading), 0, std::sin(heading));
  viewpoint.yaw_degrees += random.uniform(-5.0f, 5.0f);
  room.lighting = RandomLighting(room, random);
}

}  // namespace fathom
