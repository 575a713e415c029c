#include "client/cli/stereo_plan.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include <absl/strings/str_join.h>

#include "engine/io/image/heif.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

constexpr auto kPictureExtensions = std::to_array<std::string_view>(
    {".jpg", ".jpeg", ".png", ".webp", ".avif", ".tif", ".tiff", ".bmp"});
constexpr auto kFilmExtensions = std::to_array<std::string_view>({".mp4", ".m4v", ".mov", ".mkv"});
// Headset players read the layout from these endings, which are in the order of kLayoutNames.
constexpr auto kLayoutSuffixes = std::to_array<std::string_view>(
    {"_LRF_Full_SBS", "_LR", "_TBF_Full_TB", "_TB", "_redcyan", "_RGBD"});
static_assert(kLayoutSuffixes.size() == kLayoutNames.size());

bool IsAmong(std::span<const std::string_view> extensions, const fs::path& path) {
  return std::ranges::count(extensions, Extension(path)) > 0;
}

bool IsNamedAsStereo(const Input& input) {
  return std::ranges::any_of(kLayoutSuffixes, [stem = input.path.stem()](std::string_view suffix) {
    return stem.native().ends_with(suffix);
  });
}

std::string FilmExtensionFor(const fs::path& video) {
  // Discs and broadcasts often have picture subtitles, which only Matroska holds.
  constexpr auto kDiscs = std::to_array<std::string_view>({".mkv", ".ts", ".m2ts", ".vob"});
  return IsAmong(kDiscs, video) ? ".mkv" : ".mp4";
}

std::string PictureExtensionFor(const fs::path& image, bool may_be_hdr) {
  const std::string extension = Extension(image);
  if (extension == ".jpeg") return ".jpg";
  if (IsAmong(kPictureExtensions, image)) return Extension(image);
  if (extension == ".gif") return ".png";
  return may_be_hdr && IsHdrHeif(ReadFile(image).value_or("")) ? ".avif" : ".jpg";
}

// Inputs whose results would share a name keep their own extensions in it.
void NameResults(const Inputs& inputs, const fs::path& folder, const v1::Stereo& stereo,
                 StereoPlan& plan) {
  const Layout layout = ReadStereoOptions(stereo).layout;
  const auto name = [&](fs::path base, const std::string& extension) {
    return folder / (base += absl::StrCat(kLayoutSuffixes[static_cast<int>(layout)], extension));
  };
  std::map<fs::path, int> uses;
  const auto add = [&](const Input& input, const std::string& extension,
                       std::vector<StereoJob>& jobs) {
    jobs.push_back({input, name(fs::path(input.relative).replace_extension(), extension)});
    ++uses[jobs.back().out];
  };
  for (const Input& image : inputs.images)
    add(image, PictureExtensionFor(image.path, !stereo.sdr() && HasTwoEyes(layout)), plan.images);
  for (const Input& video : inputs.videos) add(video, FilmExtensionFor(video.path), plan.videos);
  for (std::vector<StereoJob>* jobs : {&plan.images, &plan.videos}) {
    for (StereoJob& job : *jobs) {
      if (uses[job.out] > 1) job.out = name(job.input.relative, job.out.extension());
    }
  }
}

}  // namespace

absl::StatusOr<StereoPlan> PlanStereo(const fs::path& input, const fs::path& out,
                                      const v1::Stereo& stereo) {
  if (access(input.c_str(), R_OK) != 0) return SystemError(input);
  StereoPlan plan{.folder = fs::is_directory(input)};
  std::error_code absent;
  const bool film = IsAmong(kFilmExtensions, out);
  if (film || IsAmong(kPictureExtensions, out)) {
    if (plan.folder)
      return absl::InvalidArgumentError(input.string() + " is a folder, so --out must be one too");
    (film ? plan.videos : plan.images).push_back({{input, input.filename()}, out});
    return plan;
  }
  if (!plan.folder && out.has_extension() && !fs::is_directory(out, absent)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--out must end in one of ", absl::StrJoin(kPictureExtensions, " "),
                     " for a photograph, or ", absl::StrJoin(kFilmExtensions, " "),
                     " for a video, or in / for a folder"));
  }
  Inputs inputs = FindInputs({input}, Videos::kAll);
  plan.problems = inputs.problems;
  if (plan.folder) {
    for (std::vector<Input>* found : {&inputs.images, &inputs.videos}) {
      std::erase_if(*found, [&](const Input& file) {
        if (!IsNamedAsStereo(file)) return false;
        ++plan.already_stereo;
        return true;
      });
    }
  }
  const fs::path beside = plan.folder ? input : input.parent_path();
  NameResults(inputs, out.empty() ? beside : out, stereo, plan);
  return plan;
}

}  // namespace fathom
