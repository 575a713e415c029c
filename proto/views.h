// Views the maps and pictures of a reply as matrices, without a copy.
#pragma once

#include <string_view>

#include <opencv2/core.hpp>

#include "engine/base/status.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// Returns `refusal` unless the message has this encoding, and as much data as its size says.
template <class Value>
absl::StatusOr<cv::Mat_<Value>> ViewOf(const auto& message, int encoding,
                                       std::string_view refusal) {
  if (message.encoding() != encoding || message.width() <= 0 || message.height() <= 0 ||
      message.data().size() != sizeof(Value) * message.width() * message.height()) {
    return absl::InvalidArgumentError(refusal);
  }
  return cv::Mat_<Value>(message.height(), message.width(),
                         reinterpret_cast<Value*>(const_cast<char*>(message.data().data())));
}

// Returns a read-only view of an ENCODING_FLOAT32 map. The view shares the map's memory.
inline absl::StatusOr<cv::Mat1f> FloatsOf(const v1::Map& map) {
  return ViewOf<float>(map, v1::ENCODING_FLOAT32, "the map is not width x height float32 values");
}

// Returns a read-only view of an ENCODING_MASK map.
inline absl::StatusOr<cv::Mat1b> MaskOf(const v1::Map& map) {
  return ViewOf<uint8_t>(map, v1::ENCODING_MASK, "the map is not a mask of width x height bytes");
}

// Returns a read-only view of a PICTURE_ENCODING_BGR picture.
inline absl::StatusOr<cv::Mat3b> PixelsOf(const v1::Picture& picture) {
  return ViewOf<cv::Vec3b>(picture, v1::PICTURE_ENCODING_BGR,
                           "the picture is not raw BGR of width x height pixels");
}

}  // namespace fathom
