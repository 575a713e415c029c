#pragma once

#include <functional>

#include "client/client.h"
#include "engine/base/files.h"
#include "starter/starter.h"

namespace fathom {

// A client of a service inside this process, which opens no port. It serves the highest valid
// version in `models` at the time of the call, and tells `on_refusal` of each higher one.
absl::StatusOr<Client> EmbedService(
    const fs::path& models, const ClientOptions& options = {},
    const std::function<void(const absl::Status&)>& on_refusal = nullptr);

// The same on the starter model.
absl::StatusOr<Client> EmbedStarter(const StarterOptions& starter = {},
                                    const ClientOptions& options = {});

}  // namespace fathom
