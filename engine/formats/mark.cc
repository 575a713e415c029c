#include "engine/formats/mark.h"

#include <fstream>
#include <string_view>

namespace fathom {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kHeaderEnd = 33;  // The signature and IHDR.
// Its length, type, text and CRC.
constexpr std::string_view kChunk = "\0\0\0\x0ftEXtSoftware\0Fathom\xdf\xb0\x2f\xc9"sv;

}  // namespace

std::string MarkPng(std::string png) {
  png.insert(kHeaderEnd, kChunk);
  return png;
}

bool IsMarkedPng(const std::filesystem::path& path) {
  std::string start(kHeaderEnd + kChunk.size(), '\0');
  return std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start.ends_with(kChunk);
}

}  // namespace fathom
