#include "engine/io/formats/depth_header.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "engine/io/formats/exr_reader.h"
#include "engine/io/formats/npy.h"

namespace fathom {
namespace {

// Removes the text up to and including `end` from `bytes`, and returns it without `end`.
std::string_view TakeUntil(std::string_view& bytes, std::string_view ends) {
  const std::string_view taken = bytes.substr(0, bytes.find_first_of(ends));
  bytes.remove_prefix(std::min(taken.size() + 1, bytes.size()));
  return taken;
}

// After two bytes of magic, the width and the height follow as text, perhaps among comments.
Header PortableMapHeader(std::string_view bytes) {
  Header header{"PGM or PFM"};
  bytes.remove_prefix(2);
  for (int64_t* side : {&header.width, &header.height}) {
    while ((bytes = absl::StripLeadingAsciiWhitespace(bytes)).starts_with('#'))
      TakeUntil(bytes, "\r\n");
    if (!absl::SimpleAtoi(TakeUntil(bytes, " \t\r\n"), side)) *side = 0;
  }
  return header;
}

// After eight bytes of magic and version, each attribute has a name, a type, a length and a value.
// An empty name ends a part's header, and an empty header ends those of a file of several parts. A
// window is the lowest and the highest x and y. The result is large enough for every window.
Header ExrHeader(std::string_view bytes) {
  constexpr std::string_view kNull("\0", 1);
  Header header{"EXR"};
  const bool several_parts = bytes.size() > 5 && (bytes[5] & 0x10) != 0;
  bytes.remove_prefix(std::min<size_t>(8, bytes.size()));
  while (true) {
    std::string_view name = TakeUntil(bytes, kNull);
    if (name.empty() && several_parts) name = TakeUntil(bytes, kNull);
    if (name.empty()) return header;
    TakeUntil(bytes, kNull);
    uint32_t length = 0;
    if (bytes.size() < sizeof(length)) return {"EXR"};
    std::memcpy(&length, bytes.data(), sizeof(length));
    bytes.remove_prefix(sizeof(length));
    if (bytes.size() < length) return {"EXR"};
    if (std::array<int32_t, 4> box{};
        (name == "dataWindow" || name == "displayWindow") && length == sizeof(box)) {
      std::memcpy(box.data(), bytes.data(), sizeof(box));
      header.width = std::max(header.width, int64_t{box[2]} - box[0] + 1);
      header.height = std::max(header.height, int64_t{box[3]} - box[1] + 1);
    }
    bytes.remove_prefix(length);
  }
}

}  // namespace

absl::StatusOr<Header> ReadDepthHeader(std::string_view bytes) {
  if (!FormatOf(bytes).empty()) return ReadHeader(bytes);
  if (IsNpy(bytes)) {
    ASSIGN_OR_RETURN(const cv::Size size, NpySize(bytes));
    return Header{"npy", size.width, size.height};
  }
  const bool exr = IsExr(bytes);
  const bool portable = bytes.size() > 2 && bytes[0] == 'P' &&
                        std::string_view("2356fF").find(bytes[1]) != std::string_view::npos;
  if (exr || portable) {
    const Header header = exr ? ExrHeader(bytes) : PortableMapHeader(bytes);
    if (header.width > 0 && header.height > 0) return header;
  }
  return absl::InvalidArgumentError("damaged, or not a PNG, TIFF, PGM, EXR, PFM or npy depth map");
}

}  // namespace fathom
