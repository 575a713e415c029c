// The model that is built into the programs, as version 0. README.md says what it holds.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/io/hub/download.h"
#include "engine/model/model.h"

namespace fathom {

struct Adapters;
class Backbone;

struct StarterOptions {
  // The backbone's name on the model hub, the path of its weights, or kNoBackbone.
  std::string backbone{kDefaultBackboneName};
  DownloadProgress progress;
  // Receives a one-line reason when the backbone can't be downloaded, which leaves the model
  // without the `accurate` method.
  std::function<void(std::string_view)> on_offline = [](std::string_view) {};
  DownloadLimits limits;
};

// Returns the low-rank adapters that tune the default backbone for depth.
Adapters StarterAdapters();

// Returns whether the starter's decoder was trained on `backbone`.
bool IsStarters(const Backbone& backbone);

// Loads the built-in model. With a backbone that has its own depth head, `accurate` gives that
// head's relative depth. If the backbone can't be downloaded, loading still succeeds, and the
// model serves only the `fast` method.
absl::StatusOr<Model> LoadStarter(const StarterOptions& options = {});

}  // namespace fathom
