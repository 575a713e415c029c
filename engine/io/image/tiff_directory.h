// The tables of tags that TIFF files and EXIF blocks are both made of.
#pragma once

#include <cstdint>
#include <string_view>

namespace fathom {

// One image file directory (TIFF 6.0, section 2) of a classic or a big TIFF. It reads in place, and
// whatever is damaged reads as absent.
class TiffDirectory {
 public:
  // The first directory of `file`, which outlives this object.
  explicit TiffDirectory(std::string_view file);

  bool empty() const { return entries_.empty(); }
  uint64_t offset() const { return offset_; }
  TiffDirectory Next() const;
  // The directory that `tag` points to.
  TiffDirectory Child(uint16_t tag) const;

  // All of a tag's values, as stored. Empty if it is absent.
  std::string_view Bytes(uint16_t tag) const { return Find(tag).values; }
  // The first of a tag's integers or fractions, or 0.
  double Number(uint16_t tag) const;

 private:
  struct Field {
    int type = 0;
    std::string_view values;
  };

  TiffDirectory At(uint64_t offset) const;
  Field Find(uint16_t tag) const;
  uint64_t Read(std::string_view bytes, uint64_t offset, int length) const;
  int count_bytes() const { return word_bytes_ == 8 ? 8 : 2; }
  int entry_bytes() const { return 4 + 2 * word_bytes_; }

  std::string_view file_;
  int word_bytes_ = 4;  // The length of an offset.
  uint64_t offset_ = 0;
  std::string_view entries_;
};

bool IsTiff(std::string_view bytes);

}  // namespace fathom
