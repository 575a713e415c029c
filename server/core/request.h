// From a request to what the engine takes.
#pragma once

#include <string_view>

#include "engine/stream/depth_stream.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// The picture of a request, or of one frame of a stream. It refers to the message.
struct SentPicture {
  template <class Message>
  explicit SentPicture(const Message& message)
      : file(message.image()), pixels(message.has_pixels() ? &message.pixels() : nullptr) {}

  int64_t bytes() const { return file.size() + (pixels != nullptr ? pixels->data().size() : 0); }
  bool absent() const { return file.empty() && pixels == nullptr; }

  std::string_view file;
  const v1::Pixels* pixels;
};

// Returns `options` as the request changes them. Every edge's requests are checked here and only
// here, but for the picture, and for what CheckOptions() needs a model to decide.
absl::StatusOr<EstimateOptions> ReadOptions(const v1::EstimateDepthRequest& request,
                                            EstimateOptions options);

absl::StatusOr<StereoOptions> ReadStereo(const v1::Stereo& stereo);
absl::StatusOr<StreamOptions> ReadSettings(const v1::StreamSettings& settings);

// At most what answering takes in memory, by the picture's header. An over-large one is an error.
absl::StatusOr<int64_t> BytesNeeded(SentPicture picture, const v1::EstimateDepthRequest& request,
                                    int64_t max_pixels);

// No larger than `request` needs. It may share the message's memory.
absl::StatusOr<Image> ReadPicture(SentPicture picture, const v1::EstimateDepthRequest& request,
                                  DecodeOptions options,
                                  decltype(&DecodeImage) decode = DecodeImage);

}  // namespace fathom
