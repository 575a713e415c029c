#include "engine/rooms/render.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <opencv2/imgproc.hpp>

#include "engine/rooms/speckle.h"

namespace fathom {
namespace {

constexpr float kRadiansPerDegree = std::numbers::pi_v<float> / 180;

struct Ray {
  Ray(const cv::Vec3f& from, const cv::Vec3f& along)
      : origin(from), direction(along), inverse(1 / along[0], 1 / along[1], 1 / along[2]) {}

  cv::Vec3f origin;
  cv::Vec3f direction;
  cv::Vec3f inverse;
};

struct Hit {
  float distance;  // The unit is the length of the ray's direction vector.
  int axis;        // The axis of the surface's normal.
  const Material* material;
};

Hit IntersectWalls(const Room& room, const Ray& ray) {
  Hit hit{std::numeric_limits<float>::max(), 0, &room.shell.material};
  for (int axis = 0; axis < 3; ++axis) {
    const float wall = ray.inverse[axis] > 0 ? room.shell.high[axis] : room.shell.low[axis];
    const float distance = (wall - ray.origin[axis]) * ray.inverse[axis];
    if (distance < hit.distance) hit = {distance, axis, hit.material};
  }
  if (hit.axis == 1 && ray.direction[1] > 0) hit.material = &room.floor;
  return hit;
}

// Returns the ray's first intersection with furniture if that is nearer than `hit`, or else `hit`.
Hit IntersectFurniture(const Room& room, const Ray& ray, Hit hit) {
  for (const Box& box : room.furniture) {
    const cv::Vec3f to_low = (box.low - ray.origin).mul(ray.inverse);
    const cv::Vec3f to_high = (box.high - ray.origin).mul(ray.inverse);
    cv::Vec3f entries;
    float exit = hit.distance;
    for (int axis = 0; axis < 3; ++axis) {
      entries[axis] = std::min(to_low[axis], to_high[axis]);
      exit = std::min(exit, std::max(to_low[axis], to_high[axis]));
    }
    const float entry = std::max({entries[0], entries[1], entries[2]});
    if (entry > 0 && entry < exit) {
      hit = {entry, static_cast<int>(std::ranges::find(entries.val, entry) - entries.val),
             &box.material};
    }
  }
  return hit;
}

cv::Vec3f Shade(const Room& room, const Ray& ray, const Hit& hit) {
  const Material& material = *hit.material;
  const cv::Vec3f point = ray.origin + ray.direction * (hit.distance * 0.9999f);
  const float u = point[(hit.axis + 1) % 3] / material.tile_m;
  const float v = point[(hit.axis + 2) % 3] / material.tile_m;
  const float pattern =
      0.7f * Speckle(u, v, material.seed) + 0.3f * Speckle(2.7f * u, 2.3f * v, ~material.seed);
  const cv::Vec3f albedo =
      material.colour + (material.second_colour - material.colour) * (material.contrast * pattern);

  const Lighting& lighting = room.lighting;
  const Ray to_lamp(point, lighting.lamp - point);
  const float squared_distance = to_lamp.direction.dot(to_lamp.direction);
  const float facing = to_lamp.direction[hit.axis] * (ray.direction[hit.axis] > 0 ? -1 : 1);
  float light = lighting.ambient * (1 + 0.12f * hit.axis);
  if (facing > 0 && IntersectFurniture(room, to_lamp, {1}).material == nullptr) {
    light += 0.7f * facing / std::sqrt(squared_distance) / (1 + 0.04f * squared_distance);
  }
  return albedo.mul(lighting.tint) * (255 * light);
}

cv::Matx33f Rotation(int axis, float degrees) {
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  cv::Matx33f turn = cv::Matx33f::eye();
  turn(a, a) = turn(b, b) = std::cos(degrees * kRadiansPerDegree);
  turn(b, a) = std::sin(degrees * kRadiansPerDegree);
  turn(a, b) = -turn(b, a);
  return turn;
}

cv::Matx33f ToRoom(const Viewpoint& viewpoint) {
  return Rotation(1, viewpoint.yaw_degrees) * Rotation(0, viewpoint.pitch_degrees) *
         Rotation(2, viewpoint.roll_degrees);
}

}  // namespace

Viewpoint Sidestep(Viewpoint viewpoint, float metres) {
  viewpoint.position += ToRoom(viewpoint) * cv::Vec3f(metres, 0, 0);
  return viewpoint;
}

Rendering Render(const Room& room, const Viewpoint& viewpoint) {
  const cv::Matx33f to_room = ToRoom(viewpoint);
  const float focal =
      viewpoint.size.width / 2.0f / std::tan(viewpoint.fov_degrees * kRadiansPerDegree / 2);
  Rendering rendering{cv::Mat3b(viewpoint.size), cv::Mat1f(viewpoint.size)};
  for (int y = 0; y < viewpoint.size.height; ++y) {
    for (int x = 0; x < viewpoint.size.width; ++x) {
      // The direction has z = 1 in the camera's frame, so the ray parameter equals depth.
      const Ray ray(viewpoint.position,
                    to_room * cv::Vec3f((x - (viewpoint.size.width - 1) / 2.0f) / focal,
                                        (y - (viewpoint.size.height - 1) / 2.0f) / focal, 1));
      const Hit hit = IntersectFurniture(room, ray, IntersectWalls(room, ray));
      rendering.depth_m(y, x) = hit.distance;
      rendering.image(y, x) = Shade(room, ray, hit);
    }
  }
  cv::GaussianBlur(rendering.image, rendering.image, {3, 3}, 0.6);  // Simulates lens blur.
  return rendering;
}

}  // namespace fathom
