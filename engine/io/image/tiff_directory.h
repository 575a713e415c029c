// Reads the tag directories that make up both TIFF files and EXIF blocks. The parser is our own
// because libtiff opens only complete TIFF images, and an EXIF block has tags but no image.
#pragma once

#include <cstdint>
#include <string_view>

namespace fathom {

// One image file directory (TIFF 6.0, section 2) of a classic TIFF or a BigTIFF. Values are read in
// place, and anything damaged counts as absent.
class TiffDirectory {
 public:
  // Opens the first directory of `file`, which must outlive this object.
  explicit TiffDirectory(std::string_view file);

  bool empty() const { return entries_.empty(); }
  uint64_t offset() const { return offset_; }
  TiffDirectory Next() const;
  // Returns the directory that `tag` points to.
  TiffDirectory Child(uint16_t tag) const;

  // Returns the raw bytes of a tag's values, or an empty view if the tag is absent.
  std::string_view Bytes(uint16_t tag) const { return Find(tag).values; }
  // Returns a tag's first integer or rational value, or 0 if the tag is absent.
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
  int word_bytes_ = 4;  // An offset takes 4 bytes, or 8 in a BigTIFF.
  uint64_t offset_ = 0;
  std::string_view entries_;
};

bool IsTiff(std::string_view bytes);

}  // namespace fathom
