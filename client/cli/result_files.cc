#include "client/cli/result_files.h"

#include <algorithm>
#include <optional>

#include "common/run.h"
#include "engine/base/checksums.h"
#include "engine/base/team.h"

namespace fathom {

bool ResultFiles::AreComplete(InputChecksums inputs) const {
  return std::ranges::all_of(formats_, [&](const OutputFormat& format) {
    const std::optional<Origin> origin = outputs_.OriginOf(format.PathFor(name_.base));
    return origin && origin->image_crc32c == inputs.image &&
           origin->evidence_crc32c == inputs.evidence;
  });
}

absl::Status ResultFiles::Check() const {
  for (const OutputFormat& format : formats_)
    RETURN_IF_ERROR(outputs_.Check(format.PathFor(name_.base)));
  const std::optional<fs::path> other = OtherImageAt(name_.base, image_, outputs_);
  if (!other || outputs_.overwrite()) return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat("its results would take the place of those of ", other->string(),
                   "; give both images in one run, or --overwrite, or write somewhere else"));
}

absl::Status ResultFiles::Write(const Result& result, InputChecksums inputs) const {
  RETURN_IF_ERROR(CreateFolders(name_.base.parent_path()));
  const Team team(threads_);
  std::vector<std::optional<Draft>> drafts(formats_.size());
  std::vector<absl::Status> outcomes(formats_.size());
  Spread(formats_.size(), [&](int i) {
    const absl::StatusOr<EncodedFile> file = formats_[i].encode(result);
    outcomes[i] =
        file.ok()
            ? drafts[i].emplace(formats_[i].PathFor(name_.base)).Write({file->bytes, file->values})
            : file.status();
  });
  absl::Status status;
  for (const absl::Status& outcome : outcomes) {
    if (!absl::IsOutOfRange(outcome)) RETURN_IF_ERROR(outcome);
    status.Update(outcome);
  }
  if (std::ranges::none_of(outcomes, &absl::Status::ok)) return status;

  const Origin origin{image_, inputs.image,
                      Crc32c(result.reply.depth().data(), result.reply.scale() == v1::SCALE_METRIC),
                      inputs.evidence};
  for (const std::optional<Draft>& draft : drafts) {
    if (draft) RETURN_IF_ERROR(outputs_.Commit(*draft, origin));
  }
  status.Update(RemoveStale(origin));
  status.Update(RemoveStaleUncertainty());
  return status;
}

bool ResultFiles::IsWanted(std::string_view format) const {
  return std::ranges::count(formats_, format, &OutputFormat::name) > 0;
}

// Deletes outdated results. A file in a format that only an earlier run asked for is kept if it
// shows the same depth.
absl::Status ResultFiles::RemoveStale(const Origin& fresh) const {
  absl::Status status;
  for (const OutputFormat& format : OutputFormats()) {
    const auto remove_if = [&](const fs::path& base, const auto& is_stale) {
      const fs::path path = format.PathFor(base);
      const std::optional<Origin> origin = outputs_.LastOriginOf(path);
      if (origin && is_stale(*origin) && outputs_.OriginOf(path) && outputs_.Check(path).ok())
        status.Update(outputs_.Remove(path));
    };
    const auto differs = [&](const Origin& old) {
      return old.estimate_crc32c != fresh.estimate_crc32c;
    };
    remove_if(name_.base,
              [&](const Origin& old) { return differs(old) && old.image.stem() == image_.stem(); });
    for (const fs::path& base : name_.shorter_bases) {
      remove_if(base, [&](const Origin& old) {
        return (differs(old) || IsWanted(format.name)) && IsResultOf(old, image_);
      });
    }
  }
  return status;
}

// Deletes an old uncertainty file, whoever wrote it, because readers would assume that it belongs
// to the new depth array beside it.
absl::Status ResultFiles::RemoveStaleUncertainty() const {
  const fs::path path = OutputFormatNamed(kUncertaintyFormat).PathFor(name_.base);
  if (!IsWanted("npy") || IsWanted(kUncertaintyFormat)) return absl::OkStatus();
  const std::optional<Origin> origin = outputs_.LastOriginOf(path);
  if (origin && origin->image.stem() != image_.stem()) return absl::OkStatus();
  absl::Status removed = outputs_.Remove(path);
  if (!absl::IsAlreadyExists(removed)) return removed;
  PrintProblem(absl::StrCat(path.string(),
                            " does not belong to the new depth beside it, but is "
                            "not Fathom's to delete without --overwrite"));
  return absl::OkStatus();
}

}  // namespace fathom
