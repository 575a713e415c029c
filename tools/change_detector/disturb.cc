#include "tools/change_detector/disturb.h"

#include <cmath>

#include <opencv2/imgproc.hpp>

namespace fathom {
namespace {

float LogUniform(cv::RNG& random, float low, float high) {
  return low * std::pow(high / low, random.uniform(0.0f, 1.0f));
}

// Returns a mask that fills `size` with a rectangle, an ellipse, a polygon or a figure with limbs.
cv::Mat1b Silhouette(cv::Size size, cv::RNG& random) {
  cv::Mat1b mask(size, 0);
  const cv::Point centre = size / 2;
  const auto anywhere = [&] { return cv::Point(random(size.width), random(size.height)); };
  switch (random(5)) {
    case 0:
      mask = 255;
      break;
    case 1:
      cv::ellipse(mask, centre, size / 2, 0, 0, 360, 255, cv::FILLED);
      break;
    case 2: {
      std::vector<cv::Point> corners(random.uniform(5, 14));
      for (int i = 0; i < corners.size(); ++i) {
        const float angle = CV_2PI * i / corners.size();
        const float reach = random.uniform(0.6f, 1.0f);
        corners[i] =
            centre +
            cv::Point(cv::Point2f(centre.x * std::cos(angle), centre.y * std::sin(angle)) * reach);
      }
      cv::fillPoly(mask, corners, 255);
      break;
    }
    default:
      cv::ellipse(mask, centre, size / 3, random.uniform(-20, 20), 0, 360, 255, cv::FILLED);
      for (int limb = random.uniform(2, 6); limb > 0; --limb) {
        cv::line(mask, (centre + anywhere()) / 2, anywhere(), 255,
                 1 + std::min(size.width, size.height) * random.uniform(0.08f, 0.35f));
      }
  }
  return mask;
}

cv::Rect Somewhere(cv::Size size, cv::Size within, cv::RNG& random) {
  return {cv::Point(random(within.width - size.width + 1), random(within.height - size.height + 1)),
          size};
}

cv::Size SizeOfThing(cv::Size image, float max_share, cv::RNG& random) {
  const float area = image.area() * LogUniform(random, 0.012f, max_share);
  const float aspect = LogUniform(random, 0.3f, 1.8f);
  return {std::min(cvRound(std::sqrt(area * aspect)), image.width),
          std::min(cvRound(std::sqrt(area / aspect)), image.height)};
}

// Returns a random log gain for each pixel.
cv::Mat1f Illumination(cv::Size size, cv::RNG& random) {
  cv::Mat1f light(random.uniform(2, 5), random.uniform(2, 5));
  random.fill(light, cv::RNG::NORMAL, random.gaussian(0.25), random.uniform(0.0, 0.25));
  cv::resize(light, light, size / 2, 0, 0, cv::INTER_CUBIC);
  for (int shadows = random(2) == 0 ? 0 : random.uniform(1, 4); shadows > 0; --shadows) {
    const cv::Rect place = Somewhere(SizeOfThing(light.size(), 0.9f, random), light.size(), random);
    cv::Mat1f shadow(light.size(), 0);
    shadow(place).setTo(random(4) == 0 ? random.uniform(0.1, 0.5) : -random.uniform(0.15, 0.9),
                        Silhouette(place.size(), random));
    cv::GaussianBlur(shadow, shadow, {}, LogUniform(random, 0.5f, 6));
    light += shadow;
  }
  cv::resize(light, light, size);
  return light;
}

void BlurByMotion(cv::Mat3b& image, cv::RNG& random) {
  constexpr int kReach = 5;
  cv::Mat1f kernel(2 * kReach + 1, 2 * kReach + 1, 0.0f);
  const cv::Point centre(kReach, kReach);
  const cv::Point step(random.uniform(-kReach, kReach + 1), random.uniform(-3, 4));
  cv::line(kernel, centre - step, centre + step, 1);
  cv::filter2D(image, image, -1, kernel / cv::sum(kernel)[0]);
}

}  // namespace

cv::Mat1b PasteCutOut(const Sequence& photographs, cv::RNG& random, cv::Mat3b& image) {
  const cv::Mat3b& source = photographs[random(photographs.size())].image;
  const cv::Size size = SizeOfThing(image.size(), 0.35f, random);
  const cv::Size taken = cv::Size2f(size) * LogUniform(random, 0.4f, 2);
  const cv::Size fitting(std::min(taken.width, source.cols), std::min(taken.height, source.rows));
  cv::Mat3b piece;
  cv::resize(source(Somewhere(fitting, source.size(), random)), piece, size, 0, 0, cv::INTER_AREA);
  const cv::Rect place = Somewhere(size, image.size(), random);
  cv::Mat1b mask(image.size(), 0);
  Silhouette(size, random).copyTo(mask(place));
  piece.copyTo(image(place), mask(place));
  return mask;
}

cv::Mat3b Relight(const cv::Mat3b& image, cv::RNG& random) {
  cv::Mat3b relit = image.clone();
  if (random(4) != 0) {
    cv::Mat1f gain;
    cv::exp(Illumination(image.size(), random), gain);
    const float gamma = std::exp(random.gaussian(0.2));
    const cv::Vec3f tint(1 + random.gaussian(0.06), 1, 1 + random.gaussian(0.06));
    std::array<float, 256> curve{};
    for (int level = 0; level < curve.size(); ++level)
      curve[level] = 128 * std::pow(level / 128.0f, gamma);
    for (int pixel = 0; pixel < image.total(); ++pixel) {
      for (int channel = 0; channel < 3; ++channel) {
        uint8_t& value = relit[0][pixel][channel];
        value = cv::saturate_cast<uint8_t>(curve[value] * gain[0][pixel] * tint[channel]);
      }
    }
  }
  if (random(5) == 0) BlurByMotion(relit, random);
  if (random(4) == 0) cv::GaussianBlur(relit, relit, {}, random.uniform(0.4, 2.2));
  if (random(3) == 0) {
    cv::Mat3s noise(image.size());
    random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(random.uniform(1, 7)));
    cv::add(relit, noise, relit, {}, CV_8U);
  }
  return relit;
}

}  // namespace fathom
