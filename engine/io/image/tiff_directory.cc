#include "engine/io/image/tiff_directory.h"

#include <algorithm>
#include <array>
#include <utility>

namespace fathom {
namespace {

using std::string_view_literals::operator""sv;

constexpr int kRational = 5;
constexpr int kSignedRational = 10;
// The size in bytes of one value of each field type, or 0 for an undefined type.
constexpr std::array kTypeBytes = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};

}  // namespace

bool IsTiff(std::string_view bytes) {
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                            bytes.substr(0, 4)) > 0;
}

TiffDirectory::TiffDirectory(std::string_view file) : file_(file) {
  if (!IsTiff(file)) return;
  if (Read(file, 2, 2) == '+') word_bytes_ = 8;
  *this = At(Read(file, word_bytes_, word_bytes_));
}

TiffDirectory TiffDirectory::Next() const {
  return At(empty() ? 0 : Read(file_, offset_ + count_bytes() + entries_.size(), word_bytes_));
}

TiffDirectory TiffDirectory::Child(uint16_t tag) const {
  return At(static_cast<uint64_t>(std::min<double>(Number(tag), file_.size())));
}

double TiffDirectory::Number(uint16_t tag) const {
  const auto [type, values] = Find(tag);
  if (type != kRational && type != kSignedRational) return Read(values, 0, kTypeBytes[type]);
  const double denominator = Read(values, 4, 4);
  return denominator > 0 ? Read(values, 0, 4) / denominator : 0;
}

TiffDirectory TiffDirectory::At(uint64_t offset) const {
  TiffDirectory found = *this;
  found.offset_ = offset;
  const uint64_t count = offset > 0 ? Read(file_, offset, count_bytes()) : 0;
  found.entries_ = count > 0 && count <= UINT16_MAX
                       ? file_.substr(offset + count_bytes(), count * entry_bytes())
                       : "";
  return found;
}

// An entry is a tag, a type, a count, and the values or, if they are too long, their offset.
TiffDirectory::Field TiffDirectory::Find(uint16_t tag) const {
  for (size_t at = 0; at + entry_bytes() <= entries_.size(); at += entry_bytes()) {
    if (Read(entries_, at, 2) != tag) continue;
    const int type = Read(entries_, at + 2, 2);
    const uint64_t count = Read(entries_, at + 4, word_bytes_);
    if (type >= kTypeBytes.size() || count > file_.size()) break;
    const uint64_t length = count * kTypeBytes[type];
    if (std::cmp_less_equal(length, word_bytes_))
      return {type, entries_.substr(at + 4 + word_bytes_, length)};
    const uint64_t start = Read(entries_, at + 4 + word_bytes_, word_bytes_);
    if (start > file_.size() || length > file_.size() - start) break;
    return {type, file_.substr(start, length)};
  }
  return {};
}

uint64_t TiffDirectory::Read(std::string_view bytes, uint64_t offset, int length) const {
  if (offset > bytes.size() || length > bytes.size() - offset) return 0;
  uint64_t value = 0;
  for (int i = 0; i < length; ++i) {
    const int place = file_.starts_with('M') ? i : length - 1 - i;
    value = value << 8 | static_cast<uint8_t>(bytes[offset + place]);
  }
  return value;
}

}  // namespace fathom
