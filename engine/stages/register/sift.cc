#include "engine/stages/register/sift.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine/simd/gradient.h"
#include "engine/simd/sample.h"
#include "engine/stages/register/scale_space.h"

namespace fathom {
namespace {

constexpr int kPatch = 16;  // Samples along a side.
constexpr int kSamples = kPatch * kPatch;
constexpr int kCells = 4;  // Cells along a side of the descriptor.
constexpr int kBins = 8;
constexpr float kTurn = 2 * std::numbers::pi_v<float>;

float FromCentre(int sample) { return sample - (kPatch - 1) / 2.0f; }

float Window(int sample, float sigma) {
  const float x = FromCentre(sample % kPatch);
  const float y = FromCentre(sample / kPatch);
  return std::exp(-(x * x + y * y) / (2 * sigma * sigma));
}

// Returns each sample's bilinear weight in each cell of the descriptor, under a Gaussian window.
Matrix CellShares() {
  const auto share = [](int sample, int cell) {
    return std::max(0.0f, 1 - std::abs((sample + 0.5f) * kCells / kPatch - (cell + 0.5f)));
  };
  return Matrix::NullaryExpr(kSamples, kCells * kCells, [&](int sample, int cell) {
    return Window(sample, kPatch / 2.0f) * share(sample % kPatch, cell % kCells) *
           share(sample / kPatch, cell / kCells);
  });
}

// Resampling a fixed patch around each blob makes every later step a straight vector loop.
class PatchDescriber {
 public:
  float DominantTurns(const Blob& blob) {
    constexpr int kDirections = 36;
    static const RowVector kWindow =
        RowVector::NullaryExpr(kSamples, [](int sample) { return Window(sample, 3.5f); });
    SamplePatch(blob, 0.5f, 0);
    std::array<float, kDirections> votes{};
    for (int i = 0; i < kSamples; ++i) {
      const int bin = (gradient_.turns[0][i] + 0.5f / kDirections) * kDirections;
      votes[bin == kDirections ? 0 : bin] += gradient_.magnitude[0][i] * kWindow[i];
    }
    const auto around = [](const auto& ring, int bin) {
      return ring[(bin + kDirections) % kDirections];
    };
    std::array<float, kDirections> smooth{};
    for (int i = 0; i < kDirections; ++i) {
      smooth[i] = 3 * votes[i] + 2 * (around(votes, i - 1) + around(votes, i + 1)) +
                  around(votes, i - 2) + around(votes, i + 2);
    }
    const int peak = std::ranges::max_element(smooth) - smooth.begin();
    const float left = around(smooth, peak - 1);
    const float right = around(smooth, peak + 1);
    const float curvature = std::min(left + right - 2 * smooth[peak], -1e-9f);
    return (peak + (left - right) / (2 * curvature)) / kDirections;
  }

  void Describe(const Blob& blob, float turns, Eigen::Ref<RowVector> descriptor) {
    static const Matrix kCellShares = CellShares();
    SamplePatch(blob, 0.85f, turns);
    for (int bin = 0; bin < kBins; ++bin) {
      OrientationBinWeights(gradient_, bin, kBins, 1, shares_.row(bin).data());
    }
    MultiplyInto(shares_, kCellShares,
                 Eigen::Map<Matrix>(descriptor.data(), kBins, kCells * kCells));
    // RootSIFT (Arandjelovic and Zisserman) does the job of Lowe's clipping, and matches better.
    descriptor = (descriptor / std::max(descriptor.sum(), 1e-9f)).cwiseSqrt();
  }

 private:
  void SamplePatch(const Blob& blob, float sigmas_per_sample, float turns) {
    const float cosine = sigmas_per_sample * blob.sigma * std::cos(kTurn * turns);
    const float sine = sigmas_per_sample * blob.sigma * std::sin(kTurn * turns);
    for (int row = 0; row < x_.rows; ++row) {
      float* x = x_[row];
      float* y = y_[row];
      for (int column = 0; column < kPatch + 2; ++column) {
        x[column] = blob.centre.x + cosine * FromCentre(column - 1) - sine * FromCentre(row - 1);
        y[column] = blob.centre.y + sine * FromCentre(column - 1) + cosine * FromCentre(row - 1);
      }
    }
    SampleBilinear(blob.level, x_, y_, patch_);
    ComputeGradient(patch_, gradient_);
  }

  cv::Mat1f x_ = cv::Mat1f(kPatch + 2, kPatch + 2);
  cv::Mat1f y_ = cv::Mat1f(kPatch + 2, kPatch + 2);
  cv::Mat1f patch_;
  Gradient gradient_;
  Matrix shares_ = Matrix(kBins, kSamples);
};

// Orders blobs by contrast, discounting each further blob in the same region to spread them out.
std::vector<int> Spread(const std::vector<Blob>& blobs, cv::Size size) {
  constexpr int kParts = 6;
  std::vector<std::pair<float, int>> ranked;
  ranked.reserve(blobs.size());
  for (int i = 0; i < blobs.size(); ++i) ranked.emplace_back(blobs[i].contrast, i);
  std::ranges::sort(ranked, std::greater());
  cv::Mat1i taken(kParts, kParts, 0);
  for (auto& [worth, i] : ranked) {
    const cv::Point2f at = blobs[i].centre * blobs[i].pixel_size;
    worth /= 4 + taken(at.y * kParts / size.height, at.x * kParts / size.width)++;
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<int> order(ranked.size());
  std::ranges::transform(ranked, order.begin(), &std::pair<float, int>::second);
  return order;
}

}  // namespace

Features FindSiftFeatures(const cv::Mat1b& grey, int count) {
  const std::vector<Blob> blobs = FindBlobs(grey);
  const std::vector<int> order = Spread(blobs, grey.size());
  const float unit = std::sqrt(grey.total());
  Features features{.descriptors = Matrix(std::min<int>(count, blobs.size()), kSiftLength)};
  PatchDescriber describer;
  for (int i = 0; i < features.descriptors.rows(); ++i) {
    const Blob& blob = blobs[order[i]];
    const float turns = describer.DominantTurns(blob);
    describer.Describe(blob, turns, features.descriptors.row(i));
    const cv::Point2f at = blob.centre * blob.pixel_size;
    features.keypoints.push_back(
        {(at.x - (grey.cols - 1) / 2.0f) / unit, (at.y - (grey.rows - 1) / 2.0f) / unit, turns});
  }
  return features;
}

std::vector<Match> MatchFeatures(const Features& query, const Features& reference) {
  constexpr float kRatio = 0.85f;
  if (query.keypoints.empty() || reference.keypoints.size() < 2) return {};
  Matrix cosines = Multiply(query.descriptors, Matrix(reference.descriptors.transpose()));
  std::vector<Match> claims(reference.keypoints.size(), {-1, -1});
  std::vector<float> claim_cosines(claims.size(), 0);
  for (int i = 0; i < cosines.rows(); ++i) {
    auto row = cosines.row(i);
    const float best = row.maxCoeff();
    const int nearest = std::find(row.begin(), row.end(), best) - row.begin();
    row[nearest] = 0;
    // Between unit vectors, the squared distance is 2 - 2 cos.
    if (1 - best < kRatio * kRatio * (1 - row.maxCoeff()) && best > claim_cosines[nearest]) {
      claims[nearest] = {i, nearest};
      claim_cosines[nearest] = best;
    }
  }
  std::erase_if(claims, [](const Match& match) { return match.query < 0; });
  return claims;
}

}  // namespace fathom
