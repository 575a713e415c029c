#include "engine/io/image/camera_raw.h"

#include <algorithm>
#include <array>

#include <tiff.h>

#include "engine/base/files.h"
#include "engine/io/image/tiff_directory.h"

namespace fathom {

bool IsCameraRaw(std::string_view bytes) {
  // These are the signatures of Fujifilm, Olympus (three forms) and Panasonic.
  constexpr auto kSignatures =
      std::to_array<std::string_view>({"FUJIFILMCCD-RAW", "IIRO", "IIRS", "MMOR", {"IIU\0", 4}});
  if (std::ranges::any_of(kSignatures, [&](auto start) { return bytes.starts_with(start); }))
    return true;
  if (bytes.substr(0, 12).ends_with("ftypcrx ")) return true;  // Canon's CR3.
  if (!IsTiff(bytes)) return false;
  const TiffDirectory first(bytes);
  const bool canon = bytes.substr(0, 11).ends_with("CR\2") && first.offset() > 8;
  const bool preview = first.Number(TIFFTAG_SUBFILETYPE) == FILETYPE_REDUCEDIMAGE &&
                       !first.Bytes(TIFFTAG_SUBIFD).empty();
  return canon || preview || !first.Bytes(TIFFTAG_DNGVERSION).empty() ||
         first.Number(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_CFA ||
         first.Child(TIFFTAG_SUBIFD).Number(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_CFA;
}

bool HasCameraRawExtension(const fs::path& path) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw"});
  return std::ranges::count(kExtensions, Extension(path)) > 0;
}

}  // namespace fathom
