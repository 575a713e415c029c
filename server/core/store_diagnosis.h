#pragma once

#include "server/core/model_source.h"

namespace fathom {

// Says why `store` has no model version. The code is INVALID_ARGUMENT if the path is of the wrong
// kind, so that waiting is useless, and NOT_FOUND if a training may still add a version.
absl::Status WhyNoVersion(const fs::path& store);

// Says why, unless the first refresh of `store` loaded a model.
inline absl::Status CheckFirstLoad(const ModelSource::Changes& first, const fs::path& store) {
  if (first.swapped) return absl::OkStatus();
  return first.refusals.empty() ? WhyNoVersion(store) : first.refusals.front();
}

}  // namespace fathom
