#include "engine/io/formats/mark.h"

#include "engine/io/formats/png_writer.h"

#include <fstream>
#include <string_view>

#include <absl/strings/match.h>

namespace fathom {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kHeaderEnd = 33;  // The length of the signature and the IHDR chunk.

std::string MarkChunk() {
  std::string chunk;
  AddPngChunk("tEXt", "Software\0Fathom"sv, chunk);
  return chunk;
}

constexpr std::string_view kGreyComment = "Comment\0Inverse depth"sv;

}  // namespace

std::string MarkAsGrey(std::string png) {
  std::string chunk;
  AddPngChunk("tEXt", kGreyComment, chunk);
  png.insert(kHeaderEnd, chunk);
  return png;
}

bool IsMarkedAsGrey(std::string_view file) {
  return absl::StrContains(file.substr(0, 4 * kHeaderEnd), kGreyComment);
}

std::string MarkPng(std::string png) {
  png.insert(kHeaderEnd, MarkChunk());
  return png;
}

bool IsMarkedPng(const std::filesystem::path& path) {
  std::string start(kHeaderEnd + MarkChunk().size(), '\0');
  return std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start.ends_with(MarkChunk());
}

}  // namespace fathom
