// Reads TUM RGB-D (Sturm et al., 2012). rgb.txt and depth.txt list "timestamp file" for two cameras
// that are not synchronized.
#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "engine/dataset/layouts/layouts.h"

namespace fathom {
namespace {

constexpr double kUnitsPerMetre = 5000;

absl::StatusOr<std::vector<Stamped>> ReadList(const fs::path& list) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(list));
  std::vector<Stamped> entries;
  for (int number = 0; const std::string_view whole : absl::StrSplit(text, '\n')) {
    ++number;
    const std::string_view line = absl::StripAsciiWhitespace(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const size_t gap = line.find_first_of(" \t");
    double seconds = 0;
    if (gap == std::string_view::npos || !absl::SimpleAtod(line.substr(0, gap), &seconds) ||
        !std::isfinite(seconds)) {
      if (entries.empty()) break;  // The file is not a TUM list.
      return absl::InvalidArgumentError(
          absl::StrCat(list.string(), ": line ", number, " is not a time stamp and a file"));
    }
    entries.push_back({seconds, list.parent_path() / absl::StripAsciiWhitespace(line.substr(gap))});
  }

  std::ranges::stable_sort(entries, {}, &Stamped::seconds);
  return entries;
}

}  // namespace

absl::StatusOr<bool> ReadTum(const Folder& folder, const DatasetOptions& /*options*/,
                             Dataset& dataset) {
  const fs::path image_list = folder.Find({"rgb.txt"});
  const fs::path depth_list = folder.Find({"depth.txt"});
  if (image_list.empty() || depth_list.empty()) return false;
  ASSIGN_OR_RETURN(const std::vector<Stamped> images, ReadList(image_list));
  ASSIGN_OR_RETURN(const std::vector<Stamped> depths, ReadList(depth_list));
  if (images.empty() || depths.empty()) return false;
  dataset.notes.push_back(absl::StrCat(folder.path.string(), ": read as TUM, at ", kUnitsPerMetre,
                                       " units a metre unless --depth-scale is given"));
  MatchByTime(image_list, images, depths, dataset,
              [](PairFiles& pair, const Stamped& /*image*/, const Stamped& /*depth*/) {
                pair.units_per_metre = kUnitsPerMetre;
              });
  return true;
}

}  // namespace fathom
