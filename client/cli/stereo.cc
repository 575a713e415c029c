#include <atomic>
#include <iostream>

#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "client/cli/stamps.h"
#include "common/printable.h"
#include "common/progress.h"
#include "common/reply_summary.h"
#include "common/run.h"
#include "engine/io/formats/encode.h"
#include "proto/conversions.h"
#include "proto/picture_types.h"

namespace fathom {
namespace {

// The service encodes the files that keep a photograph's tags, and sends raw pixels for the others.
v1::PictureEncoding EncodingFor(const fs::path& out) {
  const std::string name = Extension(out) == ".jpeg" ? "jpg" : Extension(out).substr(1);
  const auto* type = std::ranges::find(kPictureTypes, name, &PictureType::name);
  return type == kPictureTypes.end() ? v1::PICTURE_ENCODING_BGR : type->encoding;
}

class StereoBatch {
 public:
  StereoBatch(const Context& context, const StereoFlags& flags, const DepthMaps& maps, bool folder)
      : context_(context), flags_(flags), maps_(maps), folder_(folder) {}

  void Process(const StereoJob& job, bool video) {
    const absl::Status status = CatchAs(absl::StatusCode::kInternal, [&] {
      const Origin origin = StampOf({job.input.path}, video ? flags_.video : VideoFlags());
      if (job.out != flags_.out)
        RETURN_IF_ERROR(CheckNotAnothers(job.out, job.input.path, context_.outputs));
      if (flags_.skip_existing && IsDone(job.out, origin)) {
        ++skipped_;
        return absl::OkStatus();
      }
      return video ? ConvertVideo(job, origin) : ConvertPhotograph(job, origin);
    });
    if (!status.ok()) Fail(status);
  }

  void Fail(const absl::Status& status) {
    ++failed_;
    if (folder_) {
      PrintProblem(status.message());
    } else {
      only_failure_ = status;
    }
  }

  absl::Status Finish(int already_stereo) const {
    if (!context_.json && (folder_ || skipped_ > 0)) {
      std::cout << "Converted " << done_ << (done_ == 1 ? " file" : " files");
      if (skipped_ > 0) std::cout << "; " << skipped_ << " already there";
      if (already_stereo > 0) std::cout << "; " << already_stereo << " named as stereo already";
      std::cout << "\n";
    }
    if (failed_ == 0 || !folder_) return only_failure_;
    return absl::AbortedError(absl::StrCat(failed_.load(), " of the inputs failed"));
  }

 private:
  // A result is made again if its input has changed since.
  bool IsDone(const fs::path& out, const Origin& origin) const {
    Outputs& outputs = context_.outputs;
    return outputs.LastOriginOf(out) ? IsCurrent(out, origin, outputs) : fs::is_regular_file(out);
  }

  absl::StatusOr<v1::EstimateDepthResponse> Render(const StereoJob& job, std::string image) const {
    v1::EstimateDepthRequest request = context_.FullSizeRequest(std::move(image));
    v1::Stereo& stereo = *request.mutable_stereo();
    stereo.set_encoding(EncodingFor(job.out));
    if (!maps_.empty()) {
      stereo.mutable_depth()->set_units_per_metre(flags_.depth_units_per_metre.value_or(0));
      RETURN_IF_ERROR(maps_.Read(job.input, *stereo.mutable_depth()));
    }
    return context_.client.Estimate(request);
  }

  absl::Status ConvertPhotograph(const StereoJob& job, const Origin& origin) {
    const fs::path& input = job.input.path;
    RETURN_IF_ERROR(context_.outputs.Check(job.out));
    RETURN_IF_ERROR(CreateFolders(fs::absolute(job.out).parent_path()));
    constexpr std::string_view kForVideo = "for a video, --out must end in .mp4 or .mkv";
    const std::string subject = HasImageExtension(input)
                                    ? input.string()
                                    : absl::StrCat(input.string(), " (", kForVideo, ")");
    ASSIGN_OR_RETURN(std::string file, ReadFile(input));
    ASSIGN_OR_RETURN(const v1::EstimateDepthResponse reply,
                     About(subject, Render(job, std::move(file))));
    const v1::Picture& picture = reply.stereo();
    std::string encoded;
    if (picture.encoding() == v1::PICTURE_ENCODING_BGR) {
      ASSIGN_OR_RETURN(const cv::Mat3b pixels, PixelsOf(picture));
      ASSIGN_OR_RETURN(encoded, EncodeImage(Extension(job.out), pixels));
    }
    Draft draft(job.out);
    RETURN_IF_ERROR(draft.Write({encoded.empty() ? picture.data() : encoded}));
    RETURN_IF_ERROR(context_.outputs.Commit(draft, origin));
    if (reply.first_frame_only())
      PrintProblem(
          absl::StrCat(input.string(), ": this is the first of several frames; ", kForVideo));
    Report(job, reply, {picture.width(), picture.height()}, std::nullopt);
    return absl::OkStatus();
  }

  absl::Status ConvertVideo(const StereoJob& job, const Origin& origin) {
    ASSIGN_OR_RETURN(const Clip depth, About(job.input.path.string(), maps_.ClipOf(job.input)));
    const Film film{
        .clip = {job.input.path},
        .out = job.out,
        .flags = flags_.video,
        .origin = origin,
        .depth = depth,
        .depth_options = {flags_.depth_units_per_metre, context_.request.stereo().depth_is_grey()}};
    ASSIGN_OR_RETURN(const FilmReport report, context_.WriteFilm(film));
    Report(job, report.first, report.size, report.frames);
    return About(job.input.path.string(), report.damage);
  }

  void Report(const StereoJob& job, const v1::EstimateDepthResponse& first, cv::Size size,
              std::optional<int64_t> frames) {
    ++done_;
    const std::string_view layout =
        kLayoutNames[static_cast<int>(ReadStereoOptions(context_.request.stereo()).layout)];
    if (context_.json) {
      nlohmann::ordered_json line = {{"image", job.input.path.string()}};
      line.update(Summarise(first));
      line.update({{"width", size.width},
                   {"height", size.height},
                   {"file", job.out.string()},
                   {"layout", layout},
                   {"frames", frames.value_or(1)}});
      PrintJson(line);
    } else if (!folder_ || frames) {
      std::cout << "Wrote " << Printable(job.out.string()) << ": " << size.width << "x"
                << size.height << ", " << layout
                << (frames ? absl::StrCat(", ", *frames, " frames") : "")
                << (maps_.empty() ? absl::StrCat(", by ", Name(first.method()))
                                  : ", from your depth")
                << "\n";
    }
  }

  const Context& context_;
  const StereoFlags& flags_;
  const DepthMaps& maps_;
  const bool folder_;
  absl::Status only_failure_;
  std::atomic<int> done_ = 0;
  std::atomic<int> skipped_ = 0;
  std::atomic<int> failed_ = 0;
};

}  // namespace

absl::Status RunStereo(const Context& context, const StereoFlags& flags, const StereoPlan& plan) {
  std::vector<Input> images(plan.images.size());
  std::ranges::transform(plan.images, images.begin(), &StereoJob::input);
  ASSIGN_OR_RETURN(const DepthMaps maps,
                   DepthMaps::Find("--depth", flags.depth, images, plan.videos.size()));
  if (plan.folder && !maps.empty() && !maps.is_folder())
    return absl::InvalidArgumentError("--depth must be a folder, as the input is one");
  if (plan.folder && !maps.empty() && fs::equivalent(flags.depth, flags.input))
    return absl::InvalidArgumentError(
        "--depth must be another folder than the input, or its maps would be converted too");
  for (const fs::path& map : maps.files()) context.outputs.Protect(map);
  for (const Input& image : images) context.outputs.Protect(image.path);
  for (const StereoJob& job : plan.videos) context.outputs.Protect(job.input.path);

  StereoBatch batch(context, flags, maps, plan.folder);
  for (const absl::Status& problem : plan.problems) batch.Fail(problem);
  const Workers workers{BatchConcurrency(), /*show_progress=*/images.size() > 1 && !context.json};
  workers.Run("Converting", images.size(), [&](int i) { batch.Process(plan.images[i], false); });
  for (const StereoJob& job : plan.videos) batch.Process(job, true);
  return batch.Finish(plan.already_stereo);
}

}  // namespace fathom
