// Checks a request, and turns it into the engine's options and image.
#pragma once

#include <functional>
#include <string_view>

#include "engine/stream/depth_stream.h"
#include "fathom/v1/depth.pb.h"
#include "server/core/evidence.h"

namespace fathom {

// Refers to the picture and the evidence in a request, or in one frame of a stream. The message
// must outlive it.
struct SentPicture {
  template <class Message>
  explicit SentPicture(const Message& message)
      : file(message.image()),
        pixels(message.has_pixels() ? &message.pixels() : nullptr),
        pixel_data(message.pixels().data()),
        evidence(message.evidence()) {
    if constexpr (requires { message.stereo(); }) depth_bytes = SentBytes(message.stereo().depth());
  }

  int64_t bytes() const {
    return file.size() + pixel_data.size() + SentBytes(evidence) + depth_bytes;
  }
  bool absent() const { return file.empty() && pixels == nullptr; }

  // A caller in the same process may point `file` or `pixel_data` at its own memory, to save a
  // copy.
  std::string_view file;
  const v1::Pixels* pixels;
  std::string_view pixel_data;
  const v1::Evidence& evidence;
  int64_t depth_bytes = 0;
};

// Returns `options` as the request changes them. This checks what only a message can get wrong,
// such as an unknown enum number. CheckOptions() checks the values, for the library's callers too.
// The evidence is left to ReadEvidence(), since only a worker may decode a hint.
absl::StatusOr<EstimateOptions> ReadOptions(const v1::EstimateDepthRequest& request,
                                            EstimateOptions options);

// Does the same for a request that is not part of a stream.
absl::StatusOr<EstimateOptions> ReadStillOptions(const v1::EstimateDepthRequest& request,
                                                 EstimateOptions options);

absl::StatusOr<StereoOptions> ReadStereo(const v1::Stereo& stereo);
absl::StatusOr<StreamOptions> ReadSettings(const v1::StreamSettings& settings);

// Bounds the memory that answering takes, from the headers. Refuses an over-large picture or hint.
// The transport needs `extra_per_pixel` bytes for each pixel of the reply.
absl::StatusOr<int64_t> BytesNeeded(SentPicture picture, const v1::EstimateDepthRequest& request,
                                    int64_t max_pixels, int extra_per_pixel = 0);

using ImageDecoder = std::function<absl::StatusOr<Image>(std::string_view, const DecodeOptions&)>;

// Decodes the picture no larger than `request` needs. The result may share the message's memory.
absl::StatusOr<Image> ReadPicture(SentPicture picture, const v1::EstimateDepthRequest& request,
                                  DecodeOptions options, const ImageDecoder& decode = DecodeImage);

}  // namespace fathom
