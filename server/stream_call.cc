#include <memory>
#include <mutex>
#include <optional>

#include "proto/conversions.h"
#include "server/calls.h"
#include "server/reply.h"
#include "server/request.h"

namespace fathom {
namespace {

constexpr int64_t kStateBytes = 16 << 20;  // What a stream remembers of its shot, at most.

// A frame is read, waits, is worked on, is ready and is written. Each of those places holds one, so
// a client that stops reading is soon stopped from writing. A stream takes a worker only for a
// frame.
class StreamCall final : public StreamReactor {
 public:
  StreamCall(Resources& resources, grpc::CallbackServerContext& context)
      : resources_(resources), context_(context) {
    resources_.metrics.StreamOpened();
    Step([this] {
      RETURN_IF_ERROR(resources_.Authenticate(context_));
      ASSIGN_OR_RETURN(model_, resources_.CurrentModel());
      return memory_.GrowTo(kStateBytes, context_);
    });
  }

  void OnReadDone(bool ok) override {
    Step([&] {
      reading_ = false;
      input_ended_ = !ok;
      return ok && failure_.ok() ? Admit() : absl::OkStatus();
    });
  }

  void OnWriteDone(bool ok) override {
    Step([&] {
      writing_.reset();
      return ok ? absl::OkStatus() : absl::CancelledError("the client has gone");
    });
  }

  void OnCancel() override {
    Step([] { return absl::CancelledError("cancelled"); });
  }

  void OnDone() override {
    resources_.stalls.Forget(context_);
    memory_.ShrinkTo(0);
    const std::shared_ptr<StreamCall> last = std::move(self_);
  }

 private:
  struct Numbered {
    v1::StreamDepthRequest message;
    int64_t index;
  };

  absl::Status Configure() {
    settings_ = incoming_.settings();
    ASSIGN_OR_RETURN(const StreamOptions stream_options, ReadSettings(settings_));
    ASSIGN_OR_RETURN(EstimateOptions options,
                     ReadOptions(settings_.each_frame(), resources_.options.max_pixels));
    RETURN_IF_ERROR(CheckOptions(*model_, options));
    // In motion, nobody sees the finer outlines, which would take as long as all the rest.
    if (settings_.each_frame().has_stereo()) options.outline_pixels = 0;
    decoding_ = DecodingFor(*model_, options);
    frames_ = std::make_unique<DepthStream>(*model_, options, stream_options);
    return absl::OkStatus();
  }

  absl::Status Admit() {
    RETURN_IF_ERROR(resources_.Authenticate(context_));  // Its token may have been withdrawn.
    if (frames_ == nullptr) {
      RETURN_IF_ERROR(Configure());
    } else if (incoming_.has_settings() &&
               incoming_.settings().SerializeAsString() != settings_.SerializeAsString()) {
      return absl::InvalidArgumentError(
          "the settings differ from the first message's, and can't change");
    }
    const SentPicture picture(incoming_);
    if (picture.absent() && incoming_.has_settings()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const int64_t bytes,
                     About(absl::StrCat("frame ", received_),
                           BytesNeeded(picture, settings_.each_frame(), decoding_.max_pixels)));
    RETURN_IF_ERROR(memory_.GrowTo(kStateBytes + 2 * bytes, context_));
    if (waiting_) resources_.metrics.FrameDropped();
    waiting_ = std::make_shared<Numbered>(Numbered{std::move(incoming_), received_++});
    return absl::OkStatus();
  }

  // On a worker, without the lock.
  absl::StatusOr<v1::StreamDepthResponse> Answer(const Numbered& sent) {
    StageTimes times;
    ASSIGN_OR_RETURN(const Image image,
                     ReadPicture(SentPicture(sent.message), settings_.each_frame(), decoding_));
    times.Finish(Stage::kDecode);
    StreamedFrame frame = frames_->Next(image, times);
    v1::StreamDepthResponse reply;
    reply.set_frame_index(sent.index);
    reply.set_cut(frame.cut);
    reply.set_key_frame(frame.key);
    reply.set_near_m(frame.scene.range.near_m);
    reply.set_far_m(frame.scene.range.far_m);
    RETURN_IF_ERROR(FillReply(*model_, frame.estimate, frame.scene, settings_.each_frame(),
                              resources_.metrics, *reply.mutable_result()));
    return reply;
  }

  void Work(const Numbered& sent) {
    auto reply = About(absl::StrCat("frame ", sent.index),
                       CatchAs(absl::StatusCode::kInternal, [&] { return Answer(sent); }));
    Step([&] {
      working_ = false;
      if (!reply.ok()) return reply.status();
      ready_ = *std::move(reply);
      return absl::OkStatus();
    });
  }

  // Records an event, and starts whatever can now start.
  template <class Event>
  void Step(const Event& event) {
    resources_.stalls.Touch(context_);
    const std::scoped_lock lock(mutex_);
    failure_.Update(CatchAs(absl::StatusCode::kInternal, event));
    if (finished_) return;
    if (ready_ && !writing_) {
      writing_.swap(ready_);
      StartWrite(&*writing_);
    }
    if (failure_.ok() && waiting_ && !working_ && !ready_) {
      const std::shared_ptr<Numbered> sent = std::exchange(waiting_, nullptr);
      failure_ = resources_.Submit(
          context_, [self = self_, sent](bool) { self->Work(*sent); }, /*already_admitted=*/true);
      working_ = failure_.ok();
    }
    if (failure_.ok() && !reading_ && !input_ended_ && (!waiting_ || settings_.newest_only())) {
      reading_ = true;
      StartRead(&incoming_);
    }
    finished_ = !working_ && !writing_ && (!failure_.ok() || input_ended_);
    if (!finished_) return;
    resources_.metrics.StreamEnded(failure_.code());
    Finish(ToGrpc(failure_));
  }

  Resources& resources_;
  grpc::CallbackServerContext& context_;
  std::shared_ptr<StreamCall> self_{this};  // A worker may still hold the lock when gRPC is done.

  // Set before the first frame, and then for the worker.
  std::shared_ptr<const Model> model_;
  v1::StreamSettings settings_;
  DecodeOptions decoding_;
  std::unique_ptr<DepthStream> frames_;

  std::mutex mutex_;
  Reservation memory_{resources_};
  v1::StreamDepthRequest incoming_;
  std::shared_ptr<Numbered> waiting_;
  std::optional<v1::StreamDepthResponse> ready_;
  std::optional<v1::StreamDepthResponse> writing_;
  int64_t received_ = 0;
  bool reading_ = false;
  bool working_ = false;
  bool input_ended_ = false;
  bool finished_ = false;
  absl::Status failure_;
};

}  // namespace

StreamReactor* StartStreamCall(Resources& resources, grpc::CallbackServerContext& context) {
  return new StreamCall(resources, context);
}

}  // namespace fathom
