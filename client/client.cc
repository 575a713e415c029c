#include "client/client.h"

#include <future>
#include <thread>
#include <utility>

#include <absl/strings/numbers.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "client/frame_relay.h"
#include "common/grpc_status.h"

namespace fathom {
namespace {

std::optional<std::chrono::milliseconds> RetryHint(const grpc::ClientContext& context) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto hint = trailers.find({kRetryHintKey.data(), kRetryHintKey.size()});
  int ms = 0;
  if (hint == trailers.end() ||
      !absl::SimpleAtoi({hint->second.data(), hint->second.size()}, &ms)) {
    return std::nullopt;
  }
  return std::chrono::milliseconds(ms);
}

// The client adds its own retry, because gRPC retries a call only until its reply begins, and a
// server can die in the middle of a reply.
constexpr int kRetriesAfterLoss = 1;

constexpr std::chrono::milliseconds kPollInterval(100);

bool ServerWasLost(const grpc::Status& status) { return status.error_code() == grpc::UNAVAILABLE; }

struct AsyncCall {
  v1::DepthService::Stub* stub;
  const v1::EstimateDepthRequest* request;
  std::function<void(grpc::ClientContext&)> prepare;
  std::function<void(Client::Reply)> done;
};

void Start(const AsyncCall& call, int retries) {
  const auto context = std::make_shared<grpc::ClientContext>();
  const auto reply = std::make_shared<v1::EstimateDepthResponse>();
  call.prepare(*context);
  call.stub->async()->EstimateDepth(
      context.get(), call.request, reply.get(),
      [call, retries, context, reply](const grpc::Status& status) {
        if (retries > 0 && ServerWasLost(status)) {
          Start(call, retries - 1);
        } else {
          call.done(status.ok() ? Client::Reply(std::move(*reply)) : FromGrpc(status));
        }
      });
}

}  // namespace

grpc::ChannelArguments Client::ChannelArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);  // Full-size maps are far over the default.
  return arguments;
}

Client::Client(const std::shared_ptr<grpc::Channel>& channel, ClientOptions options,
               std::shared_ptr<void> keep_alive, DirectCall direct)
    : options_(std::move(options)),
      keep_alive_(std::move(keep_alive)),
      direct_(std::move(direct)),
      channel_(channel),
      stub_(v1::DepthService::NewStub(channel)) {}

Client::Time Client::Deadline() const {
  return std::chrono::system_clock::now() + options_.timeout;
}

void Client::Prepare(grpc::ClientContext& context, Time deadline) const {
  context.set_deadline(deadline);
  if (!options_.bearer_token.empty())
    context.AddMetadata("authorization", "Bearer " + options_.bearer_token);
}

bool Client::Pause(std::chrono::milliseconds duration) const {
  for (; duration.count() > 0; duration -= kPollInterval) {
    std::this_thread::sleep_for(std::min(duration, kPollInterval));
    if (options_.interrupted && options_.interrupted()) return false;
  }
  return true;
}

// Waits for the steps of one call, and cancels the call when its caller gives up.
class Client::Waiter {
 public:
  Waiter(const Client& client, Time deadline) : interrupted_(client.options_.interrupted) {
    client.Prepare(context, deadline);
  }

  // Returns whether the step that was just started succeeded.
  bool Step(Time give_up = Time::max()) {
    void* tag = nullptr;
    bool ok = false;
    while (queue.AsyncNext(&tag, &ok, std::chrono::system_clock::now() + kPollInterval) ==
           grpc::CompletionQueue::TIMEOUT) {
      if (!abandoned.ok()) continue;
      if (interrupted_ && interrupted_()) abandoned = absl::CancelledError("interrupted");
      if (std::chrono::system_clock::now() > give_up)
        abandoned.Update(absl::DeadlineExceededError("the server did not answer in time"));
      if (!abandoned.ok()) context.TryCancel();
    }
    return ok;
  }

  template <class Response>
  grpc::Status Finish(grpc::ClientAsyncResponseReader<Response>& call, Response& reply) {
    grpc::Status status;
    call.Finish(&reply, &status, this);
    Step();
    return status;
  }

  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  absl::Status abandoned;

 private:
  const std::function<bool()>& interrupted_;
};

Client::Reply Client::Estimate(const v1::EstimateDepthRequest& request) const {
  const auto deadline = Deadline();
  if (direct_) return direct_(request, deadline);
  int retries = kRetriesAfterLoss;
  while (true) {
    Waiter waiter(*this, deadline);
    v1::EstimateDepthResponse reply;
    const grpc::Status status =
        waiter.Finish(*stub_->AsyncEstimateDepth(&waiter.context, request, &waiter.queue), reply);
    if (status.ok()) return reply;
    if (ServerWasLost(status) && retries-- > 0) continue;
    const auto wait = options_.retry_when_busy ? RetryHint(waiter.context) : std::nullopt;
    if (!wait || std::chrono::system_clock::now() + *wait >= deadline || !Pause(*wait))
      return FromGrpc(status);
  }
}

void Client::StartEstimate(const v1::EstimateDepthRequest& request,
                           std::function<void(Reply)> done) const {
  const auto prepare = [this, deadline = Deadline()](grpc::ClientContext& context) {
    Prepare(context, deadline);
  };
  Start({stub_.get(), &request, prepare, std::move(done)}, kRetriesAfterLoss);
}

// Decides whether a video goes on in a new stream, after its last one has ended.
class Client::Reconnection {
 public:
  explicit Reconnection(const Client& client) : client_(client), give_up_(client.Deadline()) {}

  // Pauses and returns true if another stream should be tried. `answered` counts all frames so far.
  bool Wait(const grpc::Status& status, const grpc::ClientContext& context, int64_t answered) {
    if (std::exchange(answered_, answered) < answered) give_up_ = client_.Deadline();
    // A stopping server cancels a stream that is between two frames.
    const bool lost = (ServerWasLost(status) || status.error_code() == grpc::CANCELLED) &&
                      (answered > 0 || --first_tries_ > 0);
    auto wait = client_.options_.retry_when_busy ? RetryHint(context) : std::nullopt;
    if (lost) wait = std::chrono::milliseconds(100);
    return wait && std::chrono::system_clock::now() + *wait < give_up_ && client_.Pause(*wait);
  }

 private:
  const Client& client_;
  Time give_up_;
  int64_t answered_ = 0;
  int first_tries_ = 10;  // With few first attempts, a wrong address fails quickly.
};

absl::Status Client::Stream(const v1::StreamSettings& settings, const FrameSource& source,
                            const ReplySink& sink) const {
  FrameRelay relay(settings, source, sink);
  for (Reconnection reconnection(*this);;) {
    grpc::ClientContext context;
    Prepare(context, Time::max());
    ASSIGN_OR_RETURN(const grpc::Status status, relay.Run(*stub_, context));
    if (!reconnection.Wait(status, context, relay.answered())) return FromGrpc(status);
  }
}

class Client::OpenCall {
 public:
  OpenCall(Client client, const v1::StreamSettings& settings) : client_(std::move(client)) {
    *first_.mutable_settings() = settings;
  }
  ~OpenCall() {
    if (stream_ == nullptr) return;
    // The server counts a stream that is closed in good order as a success.
    const Time give_up = std::chrono::system_clock::now() + std::chrono::seconds(1);
    stream_->WritesDone(this);
    waiter_->Step(give_up);
    Finish(give_up);
  }

  absl::StatusOr<v1::StreamDepthResponse> Exchange(const v1::StreamDepthRequest& frame) {
    const Time give_up = client_.Deadline();
    for (Reconnection reconnection(client_);;) {
      if ((stream_ != nullptr || Open(give_up)) && Write(frame, give_up)) {
        v1::StreamDepthResponse reply;
        stream_->Read(&reply, this);
        if (waiter_->Step(give_up) && waiter_->abandoned.ok()) {
          reply.set_frame_index(answered_++);
          return reply;
        }
      }
      const grpc::Status status = Finish(give_up);
      RETURN_IF_ERROR(waiter_->abandoned);
      if (status.ok()) return absl::InternalError("the server left a frame unanswered");
      if (!reconnection.Wait(status, waiter_->context, answered_)) return FromGrpc(status);
    }
  }

 private:
  bool Open(Time give_up) {
    waiter_ = std::make_unique<Waiter>(client_, Time::max());
    stream_ = client_.stub_->AsyncStreamDepth(&waiter_->context, &waiter_->queue, this);
    return waiter_->Step(give_up) && Write(first_, give_up);
  }

  bool Write(const v1::StreamDepthRequest& message, Time give_up) {
    stream_->Write(message, this);
    return waiter_->Step(give_up);
  }

  grpc::Status Finish(Time give_up) {
    grpc::Status status;
    stream_->Finish(&status, this);
    waiter_->Step(give_up);
    stream_ = nullptr;
    return status;
  }

  const Client client_;
  v1::StreamDepthRequest first_;
  int64_t answered_ = 0;
  std::unique_ptr<Waiter> waiter_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::StreamDepthRequest, v1::StreamDepthResponse>>
      stream_;
};

Client::FrameExchange Client::OpenStream(const v1::StreamSettings& settings) const {
  return std::bind_front(&OpenCall::Exchange, std::make_shared<OpenCall>(*this, settings));
}

absl::StatusOr<v1::GetModelInfoResponse> Client::ModelInfo() const {
  Waiter waiter(*this, Deadline());
  v1::GetModelInfoResponse reply;
  RETURN_IF_ERROR(FromGrpc(
      waiter.Finish(*stub_->AsyncGetModelInfo(&waiter.context, {}, &waiter.queue), reply)));
  return reply;
}

absl::Status Client::Ready() const {
  // On the wire, grpc.health.v1's request is empty and its reply is one integer, so Int32Value can
  // stand in for both.
  constexpr int kServing = 1;
  const google::protobuf::Int32Value request;
  google::protobuf::Int32Value reply;
  grpc::ClientContext context;
  Prepare(context, Deadline());
  std::promise<grpc::Status> done;
  grpc::TemplatedGenericStub<google::protobuf::Int32Value, google::protobuf::Int32Value> stub(
      channel_);
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &reply,
                 [&](const grpc::Status& status) { done.set_value(status); });
  RETURN_IF_ERROR(FromGrpc(done.get_future().get()));
  return reply.value() == kServing ? absl::OkStatus()
                                   : absl::UnavailableError("alive, but not ready");
}

cv::Mat3b AllocateBgr(cv::Size size, v1::Pixels& pixels) {
  pixels.set_width(size.width);
  pixels.set_height(size.height);
  pixels.set_format(v1::PIXEL_FORMAT_BGR);
  pixels.set_row_bytes(0);
  pixels.mutable_data()->resize(size_t{3} * size.width * size.height);
  return cv::Mat(size, CV_8UC3, pixels.mutable_data()->data());
}

}  // namespace fathom
