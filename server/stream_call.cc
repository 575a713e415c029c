#include <memory>
#include <mutex>
#include <optional>

#include "server/calls.h"
#include "server/reply.h"
#include "server/request.h"

namespace fathom {
namespace {

// What a stream remembers beside its last depth: a few planes on the flow's grid.
constexpr int64_t kTrackingBytes = 1 << 20;

// A frame is read, waits, is worked on, is ready and is written. Each of those places holds one, so
// a client that stops reading is soon stopped from writing. A stream takes a worker and
// memory only for a frame.
class StreamCall final : public StreamReactor {
 public:
  StreamCall(Resources& resources, grpc::CallbackServerContext& context)
      : resources_(resources), context_(context) {
    resources_.metrics.StreamOpened();
    resources_.idle_streams.Watch(context_, idle_);
    resources_.unread_replies.Watch(context_, unread_);
    Step([this] {
      RETURN_IF_ERROR(resources_.Authenticate(context_));
      ASSIGN_OR_RETURN(model_, resources_.CurrentModel());
      return absl::OkStatus();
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
      unread_.Stop();
      return ok ? absl::OkStatus() : absl::CancelledError("the client has gone");
    });
  }

  void OnCancel() override {
    Step([] { return absl::CancelledError("cancelled"); });
  }

  void OnDone() override {
    resources_.idle_streams.Forget(context_);
    resources_.unread_replies.Forget(context_);
    resources_.shots.Take(this);
    const std::shared_ptr<StreamCall> last = std::move(self_);
  }

 private:
  struct Numbered {
    v1::StreamDepthRequest message;
    int64_t index;
    MemoryLease memory;
  };

  struct Reply {
    v1::StreamDepthResponse message;
    MemoryLease memory;
  };

  absl::Status Configure() {
    settings_ = incoming_.settings();
    ASSIGN_OR_RETURN(stream_options_, ReadSettings(settings_));
    ASSIGN_OR_RETURN(options_, ReadOptions(settings_.each_frame(), resources_.options.max_pixels,
                                           resources_.options.same_camera));
    RETURN_IF_ERROR(CheckOptions(*model_, options_));
    // In motion, nobody sees the finer outlines, which would take as long as all the rest.
    if (settings_.each_frame().has_stereo()) options_.outline_pixels = 0;
    configured_ = true;
    return absl::OkStatus();
  }

  absl::Status Admit() {
    RETURN_IF_ERROR(resources_.Authenticate(context_));  // Its token may have been withdrawn.
    if (!configured_) {
      RETURN_IF_ERROR(Configure());
    } else if (incoming_.has_settings() &&
               incoming_.settings().SerializeAsString() != settings_.SerializeAsString()) {
      return absl::InvalidArgumentError(
          "the settings differ from the first message's, and can't change");
    }
    const SentPicture picture(incoming_);
    if (picture.absent() && incoming_.has_settings()) return absl::OkStatus();
    if (waiting_) resources_.metrics.FrameDropped();
    waiting_ = nullptr;
    ASSIGN_OR_RETURN(MemoryLease memory,
                     resources_.ReserveForQueue(picture, /*priority=*/received_ > 0));
    waiting_ =
        std::make_shared<Numbered>(Numbered{std::move(incoming_), received_++, std::move(memory)});
    return absl::OkStatus();
  }

  // On a worker, without the lock.
  StreamedFrame NextFrame(const Image& image, const StageTimes& times) {
    std::unique_ptr<DepthStream> frames = resources_.shots.Take(this);
    if (!frames) frames = std::make_unique<DepthStream>(*model_, options_, stream_options_);
    StreamedFrame frame = frames->Next(image, times);
    const int64_t bytes = kTrackingBytes + sizeof(float) * frame.estimate.depth_m.total();
    resources_.metrics.ShotsForgotten(resources_.shots.Put(this, std::move(frames), bytes));
    return frame;
  }

  // On a worker, without the lock.
  absl::StatusOr<Reply> Answer(Numbered sent) {
    const SentPicture picture(sent.message);
    ASSIGN_OR_RETURN(sent.memory, resources_.ReserveForWork(picture, settings_.each_frame()));
    StageTimes times;
    ASSIGN_OR_RETURN(const Image image,
                     ReadPicture(picture, settings_.each_frame(), DecodingFor(*model_, options_)));
    times.Finish(Stage::kDecode);
    StreamedFrame frame = NextFrame(image, times);
    v1::StreamDepthResponse reply;
    reply.set_frame_index(sent.index);
    reply.set_cut(frame.cut);
    reply.set_key_frame(frame.key);
    reply.set_near_m(frame.scene.range.near_m);
    reply.set_far_m(frame.scene.range.far_m);
    RETURN_IF_ERROR(FillReply(*model_, frame.estimate, frame.scene, settings_.each_frame(),
                              resources_.metrics, *reply.mutable_result()));
    RETURN_IF_ERROR(CheckReplySize(reply));
    // Until the client has read it, the reply is in memory twice.
    sent.memory->KeepForReply(2 * reply.ByteSizeLong());
    return Reply{std::move(reply), std::move(sent.memory)};
  }

  void Work(Numbered& sent) {
    const std::string name = absl::StrCat("frame ", sent.index);
    auto reply = CatchAs(absl::StatusCode::kInternal, [&] { return Answer(std::move(sent)); });
    // A full server is no fault of this frame.
    if (!absl::IsResourceExhausted(reply.status())) reply = About(name, std::move(reply));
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
    idle_.Start();
    const std::scoped_lock lock(mutex_);
    failure_.Update(CatchAs(absl::StatusCode::kInternal, event));
    if (finished_) return;
    if (ready_ && !writing_) {
      writing_.swap(ready_);
      unread_.Start();
      StartWrite(&writing_->message);
    }
    // A frame that is over the budget would only wait for the memory of the reply before it.
    const bool overdrawn = writing_ && writing_->memory->overdraft();
    if (failure_.ok() && waiting_ && !working_ && !ready_ && !overdrawn) {
      failure_ = CatchAs(absl::StatusCode::kInternal, [this] {
        return resources_.Submit(
            [self = self_, sent = std::exchange(waiting_, nullptr)](bool) { self->Work(*sent); },
            /*already_admitted=*/true);
      });
      working_ = failure_.ok();
    }
    if (failure_.ok() && !reading_ && !input_ended_ && (!waiting_ || settings_.newest_only())) {
      reading_ = true;
      StartRead(&incoming_);
    }
    finished_ = !working_ && !writing_ && (!failure_.ok() || input_ended_);
    if (!finished_) return;
    waiting_ = nullptr;
    resources_.metrics.StreamEnded(failure_.code());
    Finish(Conclude(context_, failure_));
  }

  Resources& resources_;
  grpc::CallbackServerContext& context_;
  std::shared_ptr<StreamCall> self_{this};  // A worker may still hold the lock when gRPC is done.

  // Set before the first frame, and then for the worker.
  std::shared_ptr<const Model> model_;
  v1::StreamSettings settings_;
  EstimateOptions options_;
  StreamOptions stream_options_;
  bool configured_ = false;

  StallTimer idle_;
  StallTimer unread_;

  std::mutex mutex_;
  v1::StreamDepthRequest incoming_;
  std::shared_ptr<Numbered> waiting_;
  std::optional<Reply> ready_;
  std::optional<Reply> writing_;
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
