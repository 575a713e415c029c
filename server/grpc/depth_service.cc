#include "server/grpc/depth_service.h"

#include <absl/strings/numbers.h>

#include "common/grpc_status.h"
#include "server/core/stream_call.h"
#include "server/core/unary_call.h"

namespace fathom {
namespace {

using Context = grpc::CallbackServerContext;
using BidiReactor = grpc::ServerBidiReactor<v1::StreamDepthRequest, v1::StreamDepthResponse>;

// Returns an empty value if the request has no such header.
std::string_view HeaderOf(const Context& context, const char* name) {
  const auto& headers = context.client_metadata();
  const auto header = headers.find(name);
  return header == headers.end() ? ""
                                 : std::string_view(header->second.data(), header->second.size());
}

// A stock client makes five attempts at most, and takes the hint in place of its own back-off. So
// the hint grows with the attempts that the client reports.
grpc::Status WithRetryHint(Context& context, const absl::Status& busy) {
  constexpr std::array kRetryAfterMs = {50, 250, 1000, 3000};
  size_t attempts = 0;
  if (!absl::SimpleAtoi(HeaderOf(context, "grpc-previous-rpc-attempts"), &attempts)) attempts = 0;
  const int ms = kRetryAfterMs[std::min(attempts, kRetryAfterMs.size() - 1)];
  context.AddTrailingMetadata(std::string(kRetryHintKey), absl::StrCat(ms));
  return {grpc::RESOURCE_EXHAUSTED, absl::StrCat(busy.message(), "; retry in ", ms, " ms")};
}

// Presents one of gRPC's reactors to the core as a Caller. It deletes itself when gRPC is done.
template <class Reactor, class CallerKind>
class GrpcCaller : public Reactor, public CallerKind {  // NOLINT(misc-multiple-inheritance)
 public:
  explicit GrpcCaller(Context& context) : context_(context) {}

  std::string_view authorization() const override { return HeaderOf(context_, "authorization"); }
  std::chrono::system_clock::time_point deadline() const override { return context_.deadline(); }
  bool cancelled() const override { return context_.IsCancelled(); }
  void Cancel() override { context_.TryCancel(); }
  void End(const absl::Status& status) override {
    this->Finish(IsBusy(status) ? WithRetryHint(context_, status) : ToGrpc(status));
  }

  void OnDone() override { delete this; }

 private:
  Context& context_;
};

class UnaryReactor final : public GrpcCaller<grpc::ServerUnaryReactor, UnaryCaller> {
 public:
  UnaryReactor(fathom::Service& core, Context& context, const v1::EstimateDepthRequest& request,
               v1::EstimateDepthResponse& reply)
      : GrpcCaller(context), call_(core, *this, request, reply) {
    call_.Start();
  }

 private:
  UnaryCall call_;
};

class StreamReactor final : public GrpcCaller<BidiReactor, StreamCaller> {
 public:
  StreamReactor(fathom::Service& core, Context& context)
      : GrpcCaller(context), call_(std::make_shared<StreamCall>(core, *this)) {
    call_->Start();
  }
  ~StreamReactor() override { call_->Close(); }

  void Receive(v1::StreamDepthRequest& request) override { StartRead(&request); }
  void Send(const v1::StreamDepthResponse& reply) override { StartWrite(&reply); }

  void OnReadDone(bool ok) override { call_->OnReceived(ok); }
  void OnWriteDone(bool ok) override { call_->OnSent(ok); }
  void OnCancel() override { call_->OnCancelled(); }

 private:
  const std::shared_ptr<StreamCall> call_;
};

}  // namespace

grpc::ServerUnaryReactor* DepthService::EstimateDepth(Context* context,
                                                      const v1::EstimateDepthRequest* request,
                                                      v1::EstimateDepthResponse* reply) {
  return new UnaryReactor(core_, *context, *request, *reply);
}

BidiReactor* DepthService::StreamDepth(Context* context) {
  return new StreamReactor(core_, *context);
}

grpc::ServerUnaryReactor* DepthService::GetModelInfo(Context* context,
                                                     const v1::GetModelInfoRequest* /*request*/,
                                                     v1::GetModelInfoResponse* reply) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(ToGrpc(core_.GetModelInfo(HeaderOf(*context, "authorization"), *reply)));
  return reactor;
}

}  // namespace fathom
