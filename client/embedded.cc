#include "client/embedded.h"

#include "server/server.h"

namespace fathom {

absl::StatusOr<Client> EmbedService(const fs::path& models, const ClientOptions& options,
                                    const std::function<void(const absl::Status&)>& on_refusal) {
  if (models.empty()) return absl::InvalidArgumentError("the folder of models has no name");
  ASSIGN_OR_RETURN(const std::shared_ptr<Server> server,
                   Server::Start({.models = {.store = models}}));
  const ModelSource::Changes changes = server->RefreshModel();
  if (!changes.swapped && !changes.refusals.empty()) return changes.refusals.front();
  if (!changes.swapped && fs::exists(models / "manifest.json")) {
    return absl::InvalidArgumentError(models.string() +
                                      " is one version; give the folder that holds it");
  }
  if (!changes.swapped) {
    return absl::NotFoundError(absl::StrCat(
        models.string(), " holds no model version (1/, 2/, ...); fathom-train --out makes one"));
  }
  if (on_refusal) std::ranges::for_each(changes.refusals, on_refusal);
  return Client(server->InProcessChannel(Client::ChannelArguments()), options, server);
}

absl::StatusOr<Client> EmbedStarter(const StarterOptions& starter, const ClientOptions& options) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Server> server,
                   Server::Start({.models = {.starter = starter}}));
  const ModelSource::Changes changes = server->RefreshModel();
  if (!changes.swapped) return changes.refusals.front();
  return Client(server->InProcessChannel(Client::ChannelArguments()), options, server);
}

}  // namespace fathom
