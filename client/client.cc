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
    if (!wait || std::chrono::system_clock::now() + *wait >= give_up_) return false;
    std::this_thread::sleep_for(*wait);
    return true;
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
    if (stream_ != nullptr && stream_->WritesDone()) stream_->Finish();
  }

  absl::StatusOr<v1::StreamDepthResponse> Exchange(const v1::StreamDepthRequest& frame) {
    for (Reconnection reconnection(client_);;) {
      if (stream_ == nullptr) {
        context_ = std::make_unique<grpc::ClientContext>();
        client_.Prepare(*context_, Time::max());
        stream_ = client_.stub_->StreamDepth(context_.get());
        stream_->Write(first_);
      }
      if (v1::StreamDepthResponse reply; stream_->Write(frame) && stream_->Read(&reply)) {
        reply.set_frame_index(answered_++);
        return reply;
      }
      const grpc::Status status = std::exchange(stream_, nullptr)->Finish();
      if (status.ok()) return absl::InternalError("the server left a frame unanswered");
      if (!reconnection.Wait(status, *context_, answered_)) return FromGrpc(status);
    }
  }

 private:
  const Client client_;
  v1::StreamDepthRequest first_;
  int64_t answered_ = 0;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::StreamDepthRequest, v1::StreamDepthResponse>>
      stream_;
};

Client::FrameExchange Client::OpenStream(const v1::StreamSettings& settings) const {
  return std::bind_front(&OpenCall::Exchange, std::make_shared<OpenCall>(*this, settings));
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
