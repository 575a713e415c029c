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
               std::shared_ptr<void> keep_alive)
    : options_(std::move(options)),
      keep_alive_(std::move(keep_alive)),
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

Client::Reply Client::Estimate(const v1::EstimateDepthRequest& request) const {
  const auto deadline = Deadline();
  int retries = kRetriesAfterLoss;
  while (true) {
    grpc::ClientContext context;
    Prepare(context, deadline);
    v1::EstimateDepthResponse reply;
    const grpc::Status status = stub_->EstimateDepth(&context, request, &reply);
    if (status.ok()) return reply;
    if (ServerWasLost(status) && retries-- > 0) continue;
    const auto wait = options_.retry_when_busy ? RetryHint(context) : std::nullopt;
    if (!wait || std::chrono::system_clock::now() + *wait >= deadline) return FromGrpc(status);
    std::this_thread::sleep_for(*wait);
  }
}

void Client::StartEstimate(const v1::EstimateDepthRequest& request,
                           std::function<void(Reply)> done) const {
  const auto prepare = [this, deadline = Deadline()](grpc::ClientContext& context) {
    Prepare(context, deadline);
  };
  Start({stub_.get(), &request, prepare, std::move(done)}, kRetriesAfterLoss);
}

absl::Status Client::Stream(const v1::StreamSettings& settings, const FrameSource& source,
                            const ReplySink& sink) const {
  FrameRelay relay(settings, source, sink);
  int first_tries = 10;  // With few first attempts, a wrong address fails quickly.
  for (Time give_up = Deadline();;) {
    grpc::ClientContext context;
    Prepare(context, Time::max());
    const int64_t answered = relay.answered();
    ASSIGN_OR_RETURN(const grpc::Status status, relay.Run(*stub_, context));
    if (relay.answered() > answered) give_up = Deadline();
    // A stopping server cancels a stream that is between two frames.
    const bool lost = (ServerWasLost(status) || status.error_code() == grpc::CANCELLED) &&
                      (relay.answered() > 0 || --first_tries > 0);
    auto wait = options_.retry_when_busy ? RetryHint(context) : std::nullopt;
    if (lost) wait = std::chrono::milliseconds(100);
    if (!wait || std::chrono::system_clock::now() + *wait >= give_up) return FromGrpc(status);
    std::this_thread::sleep_for(*wait);
  }
}

absl::StatusOr<v1::GetModelInfoResponse> Client::ModelInfo() const {
  grpc::ClientContext context;
  Prepare(context, Deadline());
  v1::GetModelInfoResponse reply;
  RETURN_IF_ERROR(FromGrpc(stub_->GetModelInfo(&context, {}, &reply)));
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
