// Rendered rooms with exact depth, for tests, benchmarks and pictures in the docs.
//
// The room's frame, in metres: x right, y down, z ahead, with the origin in the middle of the
// floor.
#pragma once

#include <cstdint>
#include <vector>

#include <opencv2/core.hpp>

namespace fathom {

struct Material {
  cv::Vec3f colour;  // BGR, 0 to 1.
  cv::Vec3f second_colour;
  float tile_m;    // The side of one tile of the pattern.
  float contrast;  // How much of the second colour the pattern shows, 0 to 1.
  uint32_t seed;
};

struct Box {
  cv::Vec3f low;
  cv::Vec3f high;
  Material material;
};

struct Lighting {
  cv::Vec3f lamp;
  cv::Vec3f tint;  // BGR gain.
  float ambient;
};

struct Room {
  Box shell;  // Its material covers the walls and the ceiling.
  Material floor;
  std::vector<Box> furniture;
  Lighting lighting;
};

struct Viewpoint {
  cv::Vec3f position;
  float yaw_degrees = 0;    // Positive yaw turns right.
  float pitch_degrees = 0;  // Positive pitch looks up.
  float roll_degrees = 0;
  float fov_degrees = 63;  // The field of view is horizontal.
  cv::Size size{640, 480};
};

// The same seed gives the same result on every machine.
Room MakeRoom(uint64_t seed);

// Returns a camera at standing height near the back wall, facing the room, clear of the furniture.
Viewpoint MakeViewpoint(const Room& room, uint64_t seed);

// Simulates a later visit: moves the camera half a metre horizontally, turns it a little, and picks
// new lighting.
void Revisit(Room& room, Viewpoint& viewpoint, uint64_t seed);

}  // namespace fathom
