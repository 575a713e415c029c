#pragma once

#include <functional>

#include "client/client.h"
#include "engine/base/files.h"
#include "starter/starter.h"

namespace fathom {

// Returns a client of an in-process service, which opens no port. The service keeps the highest
// version in `models` that is valid at the time of this call, and reports each higher, refused
// version to `on_refusal`. It has `threads` workers, and by default one for each CPU.
absl::StatusOr<Client> EmbedService(
    const fs::path& models, const ClientOptions& options = {},
    const std::function<void(const absl::Status&)>& on_refusal = nullptr, int threads = 0);

// Returns a client of an in-process service that runs the starter model.
absl::StatusOr<Client> EmbedStarter(const StarterOptions& starter = {},
                                    const ClientOptions& options = {}, int threads = 0);

}  // namespace fathom
