// World coordinates are in metres: x right, y up and z ahead, with the origin on the ground below
// the camera.
#include "tools/starter/outdoors.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "engine/base/random.h"
#include "engine/rooms/speckle.h"

namespace fathom {
namespace {

using Colour = cv::Vec3f;  // The channels are BGR, from 0 to 1.

constexpr float kSkyM = 80;
constexpr float kHorizonM = 60;

float ValueNoise(float u, float v, uint32_t seed) {
  const float across = u - std::floor(u);
  const auto line = [&](float y) {
    return std::lerp(Speckle(u, y, seed), Speckle(u + 1, y, seed), across);
  };
  return std::lerp(line(v), line(v + 1), v - std::floor(v));
}

// Returns fractal noise from 0 to 1, with six octaves. Each octave's amplitude is `roughness` times
// that of the previous octave.
float Fractal(float u, float v, uint32_t seed, float roughness) {
  float sum = 0;
  float total = 0;
  for (int octave = 0; octave < 6; ++octave) {
    const float weight = std::pow(roughness, octave);
    sum += weight * ValueNoise(u * (1 << octave), v * (1 << octave), seed + octave);
    total += weight;
  }
  return sum / total;
}

Colour Mix(const Colour& from, const Colour& to, float share) {
  return from + (to - from) * std::clamp(share, 0.0f, 1.0f);
}

// Describes a flat tree or wall that stands on the ground. A wall may recede from the camera.
struct Billboard {
  bool tree;
  cv::Point2f start;  // The coordinates are x and z.
  cv::Point2f along;
  float height;
  Colour colour;
  uint32_t seed;

  // Returns the colour at a fraction `u` of the width and `y` metres up, or nothing where the
  // surface is transparent.
  std::optional<Colour> At(float u, float y) const {
    const float x = u * cv::norm(along);
    if (!tree) {
      const bool window = seed % 3 > 0 && std::fmod(x, 2.2f) > 1.1f && std::fmod(y, 3.0f) > 1.6f;
      return colour * (window ? 0.3f : 0.6f + 0.8f * Fractal(x, y, seed, 0.8f));
    }
    const float from_centre = std::hypot(2 * u - 1, (y / height - 0.6f) / 0.4f);
    const float leaves = Fractal(1.5f * x, 1.5f * y, seed, 0.9f);
    if (from_centre < 2.2f * leaves - 0.3f) return colour * (4 * leaves * leaves);
    if (std::abs(u - 0.5f) < 0.04f && y < 0.6f * height) return Colour(0.2f, 0.3f, 0.4f) * leaves;
    return std::nullopt;
  }
};

class Landscape {
 public:
  explicit Landscape(cv::RNG& random) : seed_(random.next()) {
    const auto near = [&](const Colour& colour) {
      const float light = random.uniform(0.7f, 1.2f);
      return Colour(colour[0] * random.uniform(0.85f, 1.15f), colour[1],
                    colour[2] * random.uniform(0.85f, 1.15f)) *
             light;
    };
    const std::array<std::array<Colour, 2>, 5> skies = {
        {{{{0.9f, 0.55f, 0.3f}, {0.95f, 0.85f, 0.75f}}},
         {{{0.95f, 0.75f, 0.55f}, {1, 0.95f, 0.9f}}},
         {{{0.8f, 0.78f, 0.75f}, {0.95f, 0.95f, 0.95f}}},
         {{{1.3f, 1.3f, 1.3f}, {1.3f, 1.3f, 1.3f}}},
         {{{0.6f, 0.4f, 0.35f}, {0.5f, 0.7f, 0.95f}}}}};
    const std::array<Colour, 4> grounds = {
        {{0.15f, 0.5f, 0.3f}, {0.4f, 0.4f, 0.4f}, {0.4f, 0.55f, 0.65f}, {0.2f, 0.4f, 0.35f}}};
    const auto& sky = skies[random(skies.size())];
    zenith_ = near(sky[0]);
    horizon_ = near(sky[1]);
    ground_ = near(grounds[random(grounds.size())]);
    road_m_ = random(2) * random.uniform(2.0f, 6.0f);
    cloudiness_ = random.uniform(-0.3f, 0.15f);
    hills_ = random.uniform(0.0f, 0.25f);
    const float wooded = random.uniform(0.0f, 1.3f);
    for (int count = random.uniform(3, 30); count > 0; --count) {
      const bool tree = random.uniform(0.0f, 1.0f) < wooded;
      const float z = 3 * std::pow(17.0f, std::sqrt(random.uniform(0.0f, 1.0f)));
      const float height = std::min(random.uniform(1.0f, 12.0f), z * random.uniform(0.3f, 1.0f));
      const float side = random(2) ? 1 : -1;
      const bool recedes = !tree && random(2);
      things_.push_back({tree,
                         {side * (road_m_ + z * random.uniform(0.0f, 0.7f) + recedes), z},
                         recedes ? cv::Point2f(0, random.uniform(5.0f, 20.0f))
                                 : cv::Point2f(side * height * random.uniform(0.6f, 1.4f), 0),
                         height,
                         near(tree ? Colour(0.12f, 0.38f, 0.22f) : Colour(0.5f, 0.55f, 0.62f)),
                         random.next()});
    }
  }

  // Returns the colour that a camera at height `eye_m` sees along `ray`, and its distance in
  // multiples of `ray`.
  std::pair<Colour, float> Look(float eye_m, const cv::Vec3f& ray) const {
    auto [colour, distance] = Background(eye_m, ray);
    for (const Billboard& thing : things_) {
      const cv::Point2f flat(ray[0], ray[2]);
      const float reach = thing.start.cross(thing.along) / flat.cross(thing.along);
      const float u = thing.start.cross(flat) / flat.cross(thing.along);
      const float y = eye_m + reach * ray[1];
      if (reach > 0 && reach < distance && u > 0 && u < 1 && y > 0 && y < thing.height) {
        if (const std::optional<Colour> seen = thing.At(u, y))
          std::tie(colour, distance) = std::pair(*seen, reach);
      }
    }
    return {distance < kSkyM ? Mix(colour, horizon_, distance / 300) : colour, distance};
  }

 private:
  std::pair<Colour, float> Background(float eye_m, const cv::Vec3f& ray) const {
    if (ray[1] < 0) {
      const float reach = std::min(eye_m / -ray[1], kHorizonM);
      const float x = reach * ray[0];
      const float z = reach * ray[2];
      const float grain = 2 * Fractal(x, z, seed_, 0.95f);
      if (std::abs(x) >= road_m_) return {ground_ * grain, reach};
      const bool stripe = std::abs(x - road_m_ / 3) < 0.07f && std::fmod(z, 6.0f) < 3;
      return {Colour::all(stripe ? 0.9f : 0.25f + 0.15f * grain), reach};
    }
    if (ray[1] < hills_ * (2 * Fractal(3 * ray[0], 0, ~seed_, 0.5f) - 0.6f)) {
      return {Mix(ground_ * 1.5f * Fractal(20 * ray[0], 40 * ray[1], seed_, 0.8f), horizon_, 0.2f),
              kHorizonM};
    }
    const float spread = 1.5f / (ray[1] + 0.15f);
    const float cloud =
        Fractal(spread * ray[0], spread * ray[2], seed_, 0.55f) - 0.5f + cloudiness_;
    return {Mix(Mix(horizon_, zenith_, 2.5f * ray[1]), Colour::all(1 - cloud), 6 * cloud), kSkyM};
  }

  uint32_t seed_;
  Colour zenith_;
  Colour horizon_;
  Colour ground_;
  float road_m_;  // This is half of the road's width.
  float cloudiness_;
  float hills_;
  std::vector<Billboard> things_;
};

}  // namespace

Pair RenderOutdoors(int seed) {
  cv::RNG random = SeededRandom(seed);
  const std::array<cv::Size, 5> sizes = {
      {{480, 360}, {480, 360}, {560, 315}, {360, 480}, {720, 270}}};
  const cv::Size size = sizes[random(sizes.size())];
  const Landscape landscape(random);
  const float eye_m = random.uniform(1.2f, 1.9f);
  const float pitch = random.uniform(-0.15f, 0.25f) * size.height / 360;
  const float focal = std::sqrt(size.area()) * random.uniform(0.85f, 1.15f);
  cv::Mat3b image(size);
  cv::Mat1f depth_m(size);
  for (int y = 0; y < size.height; ++y) {
    const float up = (size.height / 2.0f - y - 0.5f) / focal;
    for (int x = 0; x < size.width; ++x) {
      const auto [colour, distance] = landscape.Look(
          eye_m, {(x + 0.5f - size.width / 2.0f) / focal, up * std::cos(pitch) + std::sin(pitch),
                  std::cos(pitch) - up * std::sin(pitch)});
      image(y, x) = colour * 255;
      depth_m(y, x) = distance;
    }
  }
  cv::GaussianBlur(image, image, {3, 3}, 0.6);  // This simulates lens blur.
  return {.frame = MakeFrame({image, {size}}), .depth_m = depth_m};
}

}  // namespace fathom
