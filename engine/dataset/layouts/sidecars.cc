#include "engine/dataset/layouts/sidecars.h"

#include <cmath>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>

namespace fathom {

std::vector<fs::path> FoldersUpFrom(const fs::path& folder, int levels) {
  std::vector<fs::path> folders = {(fs::absolute(folder) / "").lexically_normal().parent_path()};
  while (levels-- > 0 && folders.back().has_relative_path())
    folders.push_back(folders.back().parent_path());
  return folders;
}

fs::path ListedPath(const fs::path& folder, std::string_view name) {
  return folder / absl::StrReplaceAll(name, {{"\\", "/"}});
}

std::vector<double> ParseNumbers(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  // A spreadsheet that separates with semicolons may write decimal commas.
  const std::string plain = absl::StrReplaceAll(absl::StripPrefix(text, kByteOrderMark),
                                                {{",", absl::StrContains(text, ';') ? "." : " "}});
  std::vector<double> numbers;
  for (const std::string_view word :
       absl::StrSplit(plain, absl::ByAnyChar(" \t\r\n;\""), absl::SkipEmpty())) {
    if (!absl::SimpleAtod(word, &numbers.emplace_back()) || !std::isfinite(numbers.back()))
      return {};
  }
  return numbers;
}

absl::StatusOr<CameraCalibration> ReadCameraMatrix(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file, 1 << 16));
  const std::vector<double> k = ParseNumbers(text);
  if (k.size() != 9 || k[0] <= 0 || k[4] <= 0) {
    return absl::InvalidArgumentError(
        file.string() + ": not the nine numbers of a camera matrix, [fx 0 cx, 0 fy cy, 0 0 1]");
  }
  return CameraCalibration{{k[0], k[4], k[2], k[5]}};
}

nlohmann::json ReadJson(const fs::path& file) {
  return nlohmann::json::parse(ReadFile(file).value_or(""), nullptr, /*allow_exceptions=*/false);
}

bool IsSunSample(const fs::path& folder) {
  return Exists(folder / "depth_bfx") ||
         (Exists(folder / "intrinsics.txt") && Exists(folder / "scene.txt"));
}

}  // namespace fathom
