#pragma once

#include <string_view>

#include <opencv2/core.hpp>

namespace fathom {

// `bytes` as cv::imdecode takes them. Some of its decoders refuse signed characters.
inline cv::_InputArray AsBuffer(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())};
}

}  // namespace fathom
