#include "client/python/services.h"

#include <unistd.h>

#include "engine/base/team.h"
#include "server/core/answer.h"
#include "server/core/reply.h"
#include "server/core/store_diagnosis.h"

namespace fathom {
namespace {

class Local final : public BlockingService {
 public:
  Local(std::shared_ptr<const Model> model, int threads)
      : model_(std::move(model)), threads_(threads) {}

  absl::StatusOr<v1::EstimateDepthResponse> Answer(const BorrowedImage& image,
                                                   v1::EstimateDepthRequest request) override {
    const Team team(threads_);
    const SentPicture picture = image.In(request);
    ASSIGN_OR_RETURN(const EstimateOptions options, ReadStillOptions(request, {}));
    RETURN_IF_ERROR(BytesNeeded(picture, request, options.max_pixels).status());
    v1::EstimateDepthResponse reply;
    RETURN_IF_ERROR(AnswerStill(*model_, picture, request, options, metrics_, reply));
    return reply;
  }

  absl::StatusOr<NextFrame> OpenStream(const v1::StreamSettings& settings) override {
    ASSIGN_OR_RETURN(const StreamPlan plan, PlanStream(*model_, settings, {}));
    const auto frames = std::make_shared<DepthStream>(*model_, plan.options, plan.stream);
    return [this, plan, frames, index = int64_t{0}](
               const BorrowedImage& image,
               v1::StreamDepthRequest frame) mutable -> absl::StatusOr<v1::StreamDepthResponse> {
      const Team team(threads_);
      const std::string name = absl::StrCat("frame ", index);
      const SentPicture picture = image.In(frame);
      v1::StreamDepthResponse reply;
      reply.set_frame_index(index++);
      RETURN_IF_ERROR(About(
          name,
          BytesNeeded(picture, plan.settings.each_frame(), plan.options.max_pixels).status()));
      RETURN_IF_ERROR(About(name, AnswerFrame(*model_, picture, plan, *frames, metrics_, reply)));
      return reply;
    };
  }

  absl::StatusOr<v1::GetModelInfoResponse> ModelInfo() const override {
    v1::GetModelInfoResponse info;
    RETURN_IF_ERROR(FillModelInfo(*model_, info));
    return info;
  }

 private:
  const std::shared_ptr<const Model> model_;
  const int threads_;
  Metrics metrics_;
};

void CopyInto(const BorrowedImage& image, auto& message) {
  if (image.shape) *message.mutable_pixels() = *image.shape;
  *(image.shape ? message.mutable_pixels()->mutable_data() : message.mutable_image()) = image.data;
}

// gRPC's threads and sockets do not survive a fork, and a call in the child would hang for ever.
absl::Status CheckNotForked() {
  static const pid_t kFirstUser = getpid();
  if (getpid() == kFirstUser) return absl::OkStatus();
  return absl::UnimplementedError(
      "this process was forked from one that had made a Client, which gRPC does not survive; start "
      "it with multiprocessing's \"spawn\" or \"forkserver\", or use threads");
}

class Remote final : public BlockingService {
 public:
  explicit Remote(Client client) : client_(std::move(client)) {}

  absl::StatusOr<v1::EstimateDepthResponse> Answer(const BorrowedImage& image,
                                                   v1::EstimateDepthRequest request) override {
    RETURN_IF_ERROR(CheckNotForked());
    CopyInto(image, request);
    return client_.Estimate(request);
  }

  absl::StatusOr<NextFrame> OpenStream(const v1::StreamSettings& settings) override {
    RETURN_IF_ERROR(CheckNotForked());
    return [exchange = client_.OpenStream(settings)](const BorrowedImage& image,
                                                     v1::StreamDepthRequest frame) {
      CopyInto(image, frame);
      return exchange(frame);
    };
  }

  absl::StatusOr<v1::GetModelInfoResponse> ModelInfo() const override {
    RETURN_IF_ERROR(CheckNotForked());
    return client_.ModelInfo();
  }

 private:
  const Client client_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<BlockingService>> LocalService(
    const ModelOptions& options, int threads,
    const std::function<void(const absl::Status&)>& on_refusal) {
  ModelSource models(options);
  const ModelSource::Changes first = models.Refresh();
  RETURN_IF_ERROR(CheckFirstLoad(first, options.store));
  std::ranges::for_each(first.refusals, on_refusal);
  return std::make_unique<Local>(models.Current(), threads);
}

absl::StatusOr<std::unique_ptr<BlockingService>> RemoteService(const std::string& target,
                                                               const Security& security,
                                                               const ClientOptions& options) {
  RETURN_IF_ERROR(CheckNotForked());
  ASSIGN_OR_RETURN(Client client, ConnectSecurely(target, security, options));
  return std::make_unique<Remote>(std::move(client));
}

}  // namespace fathom
