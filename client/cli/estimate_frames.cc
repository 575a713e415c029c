#include "client/cli/estimate_frames.h"

#include <deque>
#include <mutex>

#include <absl/strings/str_format.h>

#include "client/cli/stamps.h"
#include "common/progress.h"

namespace fathom {
namespace {

// This table of a video's frames is written last, and so also marks the results as complete.
constexpr std::string_view kFrameTable = "frames.csv";

// Holds what is needed to write a frame's results when its reply comes.
struct SentFrame {
  fs::path source;
  OutputName name;
  InputChecksums checksums;
  std::function<absl::StatusOr<Image>()> image;
  std::optional<double> seconds;
};

// Fills in the next frame's picture and evidence, or returns nothing after the last.
using FrameSupply =
    std::function<absl::StatusOr<std::optional<SentFrame>>(v1::StreamDepthRequest&)>;
using FrameDone = std::function<absl::Status(const SentFrame&, const v1::StreamDepthResponse&)>;

absl::Status StreamAndWrite(EstimateBatch& batch, double pixel_aspect, const FrameSupply& supply,
                            const FrameDone& done) {
  const Context& context = batch.context();
  v1::StreamSettings settings = context.stream;
  settings.set_pixel_aspect(pixel_aspect);
  v1::EstimateDepthRequest& each_frame = *settings.mutable_each_frame() = context.request;
  each_frame.set_full_size(true);
  each_frame.clear_evidence();
  if (const v1::Evidence& given = context.request.evidence(); given.has_camera_height_m())
    each_frame.mutable_evidence()->set_camera_height_m(given.camera_height_m());
  std::mutex mutex;
  std::deque<SentFrame> waiting;
  const auto send = [&](v1::StreamDepthRequest& request) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(std::optional<SentFrame> sent, supply(request));
    if (!sent) return false;
    RETURN_IF_ERROR(batch.FilesOf(sent->source, sent->name).Check());
    const std::scoped_lock lock(mutex);
    waiting.push_back(*std::move(sent));
    return true;
  };
  return context.client.Stream(settings, send, [&](const v1::StreamDepthResponse& reply) {
    std::unique_lock lock(mutex);
    const SentFrame sent = std::move(waiting.front());
    waiting.pop_front();
    lock.unlock();
    const Result result{reply.result(), context.request.png16_units_per_metre(), sent.image,
                        ViewRange{reply.near_m(), reply.far_m()}};
    RETURN_IF_ERROR(batch.FilesOf(sent.source, sent.name).Write(result, sent.checksums));
    nlohmann::ordered_json more = {{"cut", reply.cut()}};
    if (sent.seconds) more.update({{"frame", reply.frame_index()}, {"seconds", *sent.seconds}});
    batch.Report(sent.source, sent.name, reply.result(), more);
    return done(sent, reply);
  });
}

// Points, lengths and a single map describe the first frame. In a folder, any frame may have a map.
absl::Status AddFrameEvidence(const EstimateBatch& batch, const Input& frame, bool first,
                              v1::StreamDepthRequest& request) {
  v1::Evidence evidence = batch.context().request.evidence();
  evidence.clear_camera_height_m();
  if (!first) {
    evidence.clear_points();
    evidence.clear_lengths();
  }
  const DepthMaps& hints = batch.hints();
  if (hints.is_folder() || (first && !hints.empty())) {
    const absl::Status read = hints.Read(frame, *evidence.mutable_hint());
    if (!absl::IsNotFound(read)) RETURN_IF_ERROR(read);
  }
  if (!evidence.hint().has_file()) evidence.clear_hint();
  if (evidence.ByteSizeLong() > 0) *request.mutable_evidence() = std::move(evidence);
  return absl::OkStatus();
}

absl::Status WriteGreyVideo(EstimateBatch& batch, const Clip& clip, fs::path base) {
  if (!batch.flags().formats.contains(std::string(kGreyVideoFormat))) return absl::OkStatus();
  const Film film{.clip = clip,
                  .out = base += kGreyVideoSuffix,
                  .flags = batch.flags().video,
                  .origin = StampOf(clip, batch.flags().video),
                  .grey = true};
  RETURN_IF_ERROR(CheckNotAnothers(film.out, clip.path, batch.context().outputs));
  if (batch.flags().skip_existing && IsCurrent(film.out, film.origin, batch.context().outputs)) {
    batch.Skip();
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const FilmReport report, batch.context().WriteFilm(film));
  batch.ReportFilm(film, report);
  return About(clip.path.string(), report.damage);
}

// Counts the frames that it has finished in `done`. If it fails, the next one is at fault.
absl::Status StreamImages(EstimateBatch& batch, std::span<const NamedImage> frames, size_t& done,
                          Progress& progress) {
  bool begun = false;
  size_t next = done;
  const auto supply =
      [&](v1::StreamDepthRequest& request) -> absl::StatusOr<std::optional<SentFrame>> {
    for (; next < frames.size(); ++next) {
      const auto& [input, name] = frames[next];
      request.Clear();
      ASSIGN_OR_RETURN(*request.mutable_image(), ReadFile(input.path));
      RETURN_IF_ERROR(AddFrameEvidence(batch, input, next == 0, request));
      const auto checksums = InputChecksums::Of(request.image(), request.evidence());
      begun = begun || !batch.flags().skip_existing ||
              !batch.FilesOf(input.path, name).AreComplete(checksums);
      if (begun) {
        ++next;
        return SentFrame{input.path, name, checksums,
                         [file = request.image()] { return DecodeImage(file); }};
      }
      batch.Skip();
      ++done;
    }
    return std::nullopt;
  };
  return StreamAndWrite(batch, 1, supply, [&](const SentFrame&, const v1::StreamDepthResponse&) {
    progress.Reach(++done);
    return absl::OkStatus();
  });
}

std::string FrameName(int64_t index) { return absl::StrFormat("%06d", index); }

// Removes what an earlier run wrote for the frames from `index` on.
absl::Status RemoveFramesFrom(int64_t index, const fs::path& folder, Outputs& outputs) {
  for (bool found = true; std::exchange(found, false); ++index) {
    for (const OutputFormat& format : OutputFormats()) {
      const fs::path path = format.PathFor(folder / FrameName(index));
      if (!outputs.OriginOf(path)) continue;
      found = true;
      RETURN_IF_ERROR(outputs.Remove(path));
    }
  }
  return absl::OkStatus();
}

absl::Status StreamVideo(EstimateBatch& batch, const NamedImage& video, FrameReader& reader) {
  const fs::path& folder = video.name.base;
  Outputs& outputs = batch.context().outputs;
  ASSIGN_OR_RETURN(const Clip hints, batch.hints().ClipOf(video.input));
  Origin origin = StampOf({video.input.path}, batch.flags().video);
  origin.evidence_crc32c =
      Crc32c(batch.context().request.evidence().SerializeAsString(), StampOf(hints).image_crc32c);
  if (batch.flags().skip_existing && IsCurrent(folder / kFrameTable, origin, outputs) &&
      std::ranges::all_of(batch.formats(), [&](const OutputFormat& format) {
        return outputs.OriginOf(format.PathFor(folder / FrameName(0))).has_value();
      })) {
    batch.Skip();
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(outputs.Check(folder / kFrameTable));

  int64_t frames = 0;
  const auto supply =
      [&](v1::StreamDepthRequest& request) -> absl::StatusOr<std::optional<SentFrame>> {
    const std::optional<FrameReader::Frame> frame = reader.Next();
    if (!frame) return std::nullopt;
    frame->pixels.copyTo(AllocateBgr(frame->pixels.size(), *request.mutable_pixels()));
    const Input as_image = batch.hints().FrameOf(hints, FrameName(frames));
    RETURN_IF_ERROR(AddFrameEvidence(batch, as_image, frames == 0, request));
    const auto image = [pixels = frame->pixels] { return Image{pixels, {pixels.size()}}; };
    return SentFrame{video.input.path,
                     {folder / FrameName(frames++)},
                     {origin.image_crc32c},
                     image,
                     frame->seconds};
  };
  std::string table = "frame,seconds,cut,scale,near_m,far_m\n";
  const int seconds = std::ceil(reader.seconds());
  Progress progress("Estimating, seconds", seconds);
  const auto add_row = [&](const SentFrame& sent, const v1::StreamDepthResponse& reply) {
    const double time = sent.seconds.value_or(0);
    absl::StrAppendFormat(&table, "%d,%.6f,%d,%s,%g,%g\n", reply.frame_index(), time, reply.cut(),
                          ScaleName(reply.result()), reply.near_m(), reply.far_m());
    progress.Reach(time - batch.flags().video.start_seconds);
    return reply.frame_index() == 0 ? outputs.Remove(folder / kFrameTable) : absl::OkStatus();
  };
  RETURN_IF_ERROR(StreamAndWrite(batch, reader.pixel_aspect(), supply, add_row));
  progress.Reach(seconds);
  if (frames == 0) return absl::InvalidArgumentError("it has no frame to estimate");
  RETURN_IF_ERROR(RemoveFramesFrom(frames, folder, outputs));
  Draft draft(folder / kFrameTable);
  RETURN_IF_ERROR(draft.Write({table}));
  RETURN_IF_ERROR(outputs.Commit(draft, origin));
  return reader.damage();
}

}  // namespace

void EstimateSequence(EstimateBatch& batch, std::span<const NamedImage> frames) {
  if (!batch.formats().empty()) {
    Progress progress("Estimating", frames.size());
    // After a bad frame, a new stream goes on with the next.
    for (size_t done = 0; done < frames.size(); ++done) {
      batch.Try([&] {
        const absl::Status status = StreamImages(batch, frames, done, progress);
        return About(frames[std::min(done, frames.size() - 1)].input.path.string(), status);
      });
    }
  }
  const Input& first = frames.front().input;
  Clip clip{fs::absolute(first.path).lexically_normal().parent_path()};
  for (const NamedImage& frame : frames) clip.frames.push_back(frame.input.path);
  const fs::path base = frames.front().name.base.parent_path() / clip.path.filename();
  batch.Try([&] { return WriteGreyVideo(batch, clip, base); });
}

void EstimateVideo(EstimateBatch& batch, const NamedImage& video) {
  const fs::path& path = video.input.path;
  batch.Try([&]() -> absl::Status {
    if (!batch.formats().empty()) {
      RETURN_IF_ERROR(
          CheckNotAnothers(video.name.base / kFrameTable, path, batch.context().outputs));
      ASSIGN_OR_RETURN(const auto reader, batch.context().ReadVideo(path, batch.flags().video));
      RETURN_IF_ERROR(About(path.string(), StreamVideo(batch, video, *reader)));
    }
    return WriteGreyVideo(batch, {path}, video.name.base);
  });
}

}  // namespace fathom
