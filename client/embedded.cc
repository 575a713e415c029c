#include "client/embedded.h"

#include "server/core/store_diagnosis.h"
#include "server/grpc/server.h"

namespace fathom {

namespace {

absl::StatusOr<Client> Embed(const ModelOptions& models, const ClientOptions& options,
                             const std::function<void(const absl::Status&)>& on_refusal,
                             int threads) {
  ServiceOptions service{.models = models};
  if (threads > 0) service.threads = threads;
  ASSIGN_OR_RETURN(const std::shared_ptr<Server> server, Server::Start({.service = service}));
  const ModelSource::Changes changes = server->RefreshModel();
  RETURN_IF_ERROR(CheckFirstLoad(changes, models.store));
  if (on_refusal) std::ranges::for_each(changes.refusals, on_refusal);
  return Client(server->InProcessChannel(Client::ChannelArguments()), options, server);
}

}  // namespace

absl::StatusOr<Client> EmbedService(const fs::path& models, const ClientOptions& options,
                                    const std::function<void(const absl::Status&)>& on_refusal,
                                    int threads) {
  if (models.empty()) return absl::InvalidArgumentError("the folder of models has no name");
  return Embed({.store = models}, options, on_refusal, threads);
}

absl::StatusOr<Client> EmbedStarter(const StarterOptions& starter, const ClientOptions& options,
                                    int threads) {
  return Embed({.starter = starter}, options, nullptr, threads);
}

}  // namespace fathom
