// Gives Python one interface to a model in its own process, and to a server.
#pragma once

#include <functional>
#include <memory>

#include "client/connect.h"
#include "server/core/model_source.h"
#include "server/core/request.h"

namespace fathom {

// Refers to an image in Python's memory, which is either a file or raw pixels.
struct BorrowedImage {
  std::string_view data;
  std::optional<v1::Pixels> shape;  // This is set for raw pixels, and has no data of its own.

  // Returns the picture of `message`, whose image this is. Both must outlive the result.
  SentPicture In(auto& message) const {
    if (shape) *message.mutable_pixels() = *shape;
    SentPicture picture(message);
    (shape ? picture.pixel_data : picture.file) = data;
    return picture;
  }
};

// Answers the next frame of a video. The message holds only that frame's evidence.
using NextFrame = std::function<absl::StatusOr<v1::StreamDepthResponse>(const BorrowedImage&,
                                                                        v1::StreamDepthRequest)>;

// Every method is thread-safe, and blocks until it has its answer.
class BlockingService {
 public:
  virtual ~BlockingService() = default;

  virtual absl::StatusOr<v1::EstimateDepthResponse> Answer(const BorrowedImage& image,
                                                           v1::EstimateDepthRequest request) = 0;
  // The service must outlive the result.
  virtual absl::StatusOr<NextFrame> OpenStream(const v1::StreamSettings& settings) = 0;
  virtual absl::StatusOr<v1::GetModelInfoResponse> ModelInfo() const = 0;
};

// The service runs on its callers' threads and keeps none of its own, so it survives a fork.
// `threads` is as in EstimateOptions. Each model version that it passes over is reported to
// `on_refusal`.
absl::StatusOr<std::unique_ptr<BlockingService>> LocalService(
    const ModelOptions& options, int threads,
    const std::function<void(const absl::Status&)>& on_refusal);

absl::StatusOr<std::unique_ptr<BlockingService>> RemoteService(const std::string& target,
                                                               const Security& security,
                                                               const ClientOptions& options);

}  // namespace fathom
