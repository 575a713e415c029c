#include "trainer/fit/foundation.h"

#include "engine/io/tensors/safetensors.h"
#include "engine/simd/filter.h"

namespace fathom {
namespace {

// A fingerprint is a grey thumbnail of this size, less its mean, which survives recompression.
constexpr Grid kFingerprint{8, 6};
constexpr float kSameImage = 3;  // This bounds the mean difference, in grey levels.

}  // namespace

absl::StatusOr<Matrix> ReadFingerprints(std::string_view adapters) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<Matrix> {
    return Safetensors(adapters).Read("seen", kFingerprint.cells());
  });
}

std::vector<bool> FindUnseen(const Foundation& foundation, const ModelParameters& model) {
  std::vector<bool> unseen(model.views.size(), true);
  for (int pair = 0; pair < unseen.size() && foundation.seen.rows() > 0; ++pair) {
    const cv::Mat1f grey = GreyOf(model.views.held[pair]);
    const RowVector thumbnail = Flat(PoolCells(grey, kFingerprint.size())).transpose();
    Matrix differences = foundation.seen.rowwise() - thumbnail;
    differences.colwise() -= Eigen::VectorXf(differences.rowwise().mean());
    unseen[pair] = differences.cwiseAbs().rowwise().mean().minCoeff() > kSameImage;
  }
  return unseen;
}

}  // namespace fathom
