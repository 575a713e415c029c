#include "client/cli/stamps.h"

#include "engine/base/checksums.h"

namespace fathom {

Origin StampOf(const Clip& clip, const VideoFlags& flags) {
  uint32_t stamp = Crc32c(absl::StrCat(flags.start_seconds, " ", flags.end_seconds));
  for (const fs::path& file : clip.frames.empty() ? std::vector{clip.path} : clip.frames) {
    std::error_code unreadable;
    const auto modified = fs::last_write_time(file, unreadable).time_since_epoch().count();
    stamp = Crc32c(absl::StrCat(fs::file_size(file, unreadable), " ", modified), stamp);
  }
  return {clip.path, stamp};
}

bool IsCurrent(const fs::path& out, const Origin& origin, Outputs& outputs) {
  const std::optional<Origin> last = outputs.LastOriginOf(out);
  return last && last->image_crc32c == origin.image_crc32c &&
         last->evidence_crc32c == origin.evidence_crc32c;
}

absl::Status CheckNotAnothers(const fs::path& out, const fs::path& input, Outputs& outputs) {
  const std::optional<Origin> last = outputs.LastOriginOf(out);
  std::error_code absent;
  if (!last || outputs.overwrite() || !fs::exists(last->image, absent) ||
      fs::equivalent(last->image, input, absent))
    return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(input.string(), ": its result would take the place of that of ",
                   last->image.string(), "; give --overwrite, or write somewhere else"));
}

}  // namespace fathom
