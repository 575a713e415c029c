#include "server/core/stream_call.h"

#include <memory>

#include "server/core/reply.h"
#include "server/core/request.h"

namespace fathom {

void StreamCall::Start() {
  service_.metrics_.StreamOpened();
  service_.idle_streams_.Watch(caller_, idle_);
  service_.unread_replies_.Watch(caller_, unread_);
  Step([this] {
    RETURN_IF_ERROR(service_.Authenticate(caller_.authorization()));
    ASSIGN_OR_RETURN(model_, service_.CurrentModel());
    return absl::OkStatus();
  });
}

void StreamCall::OnReceived(bool ok) {
  Step([&] {
    reading_ = false;
    input_ended_ = !ok;
    return ok && failure_.ok() ? Admit() : absl::OkStatus();
  });
}

void StreamCall::OnSent(bool ok) {
  Step([&] {
    writing_.reset();
    unread_.Stop();
    return ok ? absl::OkStatus() : absl::CancelledError("the client has gone");
  });
}

void StreamCall::OnCancelled() {
  Step([] { return absl::CancelledError("cancelled"); });
}

void StreamCall::Close() {
  service_.idle_streams_.Forget(caller_);
  service_.unread_replies_.Forget(caller_);
  service_.shots_.Take(this);
}

absl::Status StreamCall::Admit() {
  RETURN_IF_ERROR(
      service_.Authenticate(caller_.authorization()));  // The token may have been revoked.
  if (!std::exchange(planned_, true)) {
    ASSIGN_OR_RETURN(plan_, PlanStream(*model_, incoming_.settings(), service_.options_.defaults));
  } else if (incoming_.has_settings() &&
             incoming_.settings().SerializeAsString() != plan_.settings.SerializeAsString()) {
    return absl::InvalidArgumentError(
        "the settings differ from the first message's, and can't change");
  }
  const SentPicture picture(incoming_);
  if (picture.absent() && incoming_.has_settings() && !incoming_.has_evidence())
    return absl::OkStatus();
  if (waiting_) service_.metrics_.FrameDropped();
  // Later frames get their metres from a frame's evidence, so it gives way only to newer evidence.
  if (waiting_ && waiting_->message.has_evidence() && !incoming_.has_evidence()) {
    ++received_;
    return absl::OkStatus();
  }
  waiting_ = nullptr;
  ASSIGN_OR_RETURN(MemoryLease memory,
                   service_.ReserveForQueue(picture, /*priority=*/received_ > 0));
  waiting_ = std::make_shared<NumberedFrame>(
      NumberedFrame{std::move(incoming_), received_++, std::move(memory)});
  return absl::OkStatus();
}

absl::StatusOr<StreamCall::Reply> StreamCall::Answer(NumberedFrame sent) {
  const SentPicture picture(sent.message);
  ASSIGN_OR_RETURN(sent.memory, service_.ReserveForWork(picture, plan_.settings.each_frame()));
  std::unique_ptr<DepthStream> frames = service_.shots_.Take(this);
  if (!frames) frames = std::make_unique<DepthStream>(*model_, plan_.options, plan_.stream);
  v1::StreamDepthResponse reply;
  reply.set_frame_index(sent.index);
  RETURN_IF_ERROR(AnswerFrame(*model_, picture, plan_, *frames, service_.metrics_, reply));
  const int64_t bytes = frames->bytes();
  service_.metrics_.ShotsForgotten(service_.shots_.Put(this, std::move(frames), bytes));
  RETURN_IF_ERROR(CheckReplySize(reply));
  // Until the client has read the reply, it is in memory twice.
  sent.memory->KeepForReply(2 * reply.ByteSizeLong());
  return Reply{std::move(reply), std::move(sent.memory)};
}

void StreamCall::Work(NumberedFrame& sent) {
  const std::string name = absl::StrCat("frame ", sent.index);
  auto reply = CatchAs(absl::StatusCode::kInternal, [&] { return Answer(std::move(sent)); });
  // A full server is not the frame's fault, so that error does not name the frame.
  if (!absl::IsResourceExhausted(reply.status())) reply = About(name, std::move(reply));
  Step([&] {
    working_ = false;
    if (!reply.ok()) return reply.status();
    ready_ = *std::move(reply);
    return absl::OkStatus();
  });
}

void StreamCall::Step(const std::function<absl::Status()>& event) {
  idle_.Start();
  const std::scoped_lock lock(mutex_);
  failure_.Update(CatchAs(absl::StatusCode::kInternal, event));
  if (finished_) return;
  if (ready_ && !writing_) {
    writing_.swap(ready_);
    unread_.Start();
    caller_.Send(writing_->message);
  }
  // While the previous reply holds the overdraft, the next frame would only block a worker.
  const bool overdrawn = writing_ && writing_->memory->overdraft();
  if (failure_.ok() && waiting_ && !working_ && !ready_ && !overdrawn) {
    failure_ = CatchAs(absl::StatusCode::kInternal, [this] {
      return service_.Submit([self = shared_from_this(),
                              sent = std::exchange(waiting_, nullptr)](bool) { self->Work(*sent); },
                             /*already_admitted=*/true);
    });
    working_ = failure_.ok();
  }
  if (failure_.ok() && !reading_ && !input_ended_ && (!waiting_ || plan_.settings.newest_only())) {
    reading_ = true;
    caller_.Receive(incoming_);
  }
  finished_ = !working_ && !writing_ && (!failure_.ok() || input_ended_);
  if (!finished_) return;
  waiting_ = nullptr;
  service_.metrics_.StreamEnded(failure_.code());
  caller_.End(failure_);
}

}  // namespace fathom
