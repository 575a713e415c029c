// What `accurate` starts from, before it has seen any of the user's data.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/base/status.h"
#include "engine/model/parameters.h"

namespace fathom {

struct Foundation {
  std::shared_ptr<const Backbone> backbone;  // Without a backbone, the model lacks `accurate`.
  Decoder decoder;  // This is the starter's, if it was trained on this backbone, and else empty.
  // Training scores this model beside the new one. It is null unless `decoder` is its own.
  std::shared_ptr<const ModelParameters> starter;
  // Each row is the fingerprint of an image that the adapters were tuned on.
  Matrix seen;
  bool frozen = false;  // If true, the decoder is calibrated, but nothing changes its depth.
};

// Reads the fingerprints from a file of adapters.
absl::StatusOr<Matrix> ReadFingerprints(std::string_view adapters);

// Returns whether each of the model's pairs is new to the foundation. The others would flatter it,
// so they must not judge its depth.
std::vector<bool> FindUnseen(const Foundation& foundation, const ModelParameters& model);

}  // namespace fathom
