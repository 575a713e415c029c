#include "client/embedded.h"

#include <future>
#include <thread>

#include "server/core/store_diagnosis.h"
#include "server/core/unary_call.h"
#include "server/grpc/server.h"

namespace fathom {

namespace {

using Clock = std::chrono::system_clock;
constexpr std::chrono::milliseconds kPoll(100);

// Hands a request straight to the core. An in-process channel would copy the reply twice, which for
// a large map takes as long as its estimate.
class DirectCaller final : public UnaryCaller {
 public:
  DirectCaller(Service& core, v1::EstimateDepthRequest request, Client::Time deadline)
      : request_(std::move(request)), deadline_(deadline), call_(core, *this, request_, reply_) {}

  // The call owns itself until it ends, since its caller may give up before then.
  static Client::Reply Ask(const std::shared_ptr<DirectCaller>& caller,
                           const ClientOptions& options) {
    std::future<absl::Status> ended = caller->ended_.get_future();
    caller->self_ = caller;
    caller->call_.Start();
    while (ended.wait_until(std::min(caller->deadline_, Clock::now() + kPoll)) !=
           std::future_status::ready) {
      const bool late = Clock::now() >= caller->deadline_;
      if (!late && !(options.interrupted && options.interrupted())) continue;
      caller->Cancel();
      return late ? absl::DeadlineExceededError("Deadline Exceeded")
                  : absl::CancelledError("interrupted");
    }
    RETURN_IF_ERROR(ended.get());
    return std::move(caller->reply_);
  }

  std::string_view authorization() const override { return ""; }
  Client::Time deadline() const override { return deadline_; }
  bool cancelled() const override { return cancelled_; }
  void Cancel() override { cancelled_ = true; }
  void End(const absl::Status& status) override {
    const std::shared_ptr<DirectCaller> self = std::move(self_);
    ended_.set_value(status);
  }

 private:
  const v1::EstimateDepthRequest request_;
  const Client::Time deadline_;
  v1::EstimateDepthResponse reply_;
  std::atomic<bool> cancelled_ = false;
  std::promise<absl::Status> ended_;
  std::shared_ptr<DirectCaller> self_;
  UnaryCall call_;
};

Client::Reply CallCore(Service& core, const v1::EstimateDepthRequest& request,
                       Client::Time deadline, const ClientOptions& options) {
  if (request.ByteSizeLong() > kDefaultMaxRequestMib << 20) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the request is larger than the limit of ", kDefaultMaxRequestMib, " MiB"));
  }
  while (true) {
    Client::Reply reply =
        DirectCaller::Ask(std::make_shared<DirectCaller>(core, request, deadline), options);
    if (!IsBusy(reply.status()) || !options.retry_when_busy || Clock::now() + kPoll >= deadline)
      return reply;
    std::this_thread::sleep_for(kPoll);
    if (options.interrupted && options.interrupted()) return reply;
  }
}

absl::StatusOr<Client> Embed(const ModelOptions& models, const ClientOptions& options,
                             const std::function<void(const absl::Status&)>& on_refusal,
                             int threads) {
  ServiceOptions service{.models = models};
  if (threads > 0) service.threads = threads;
  ASSIGN_OR_RETURN(const std::shared_ptr<Server> server, Server::Start({.service = service}));
  const ModelSource::Changes changes = server->RefreshModel();
  RETURN_IF_ERROR(CheckFirstLoad(changes, models.store));
  if (on_refusal) std::ranges::for_each(changes.refusals, on_refusal);
  return Client(server->InProcessChannel(Client::ChannelArguments()), options, server,
                [&core = server->core(), options](const auto& request, Client::Time deadline) {
                  return CallCore(core, request, deadline, options);
                });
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
