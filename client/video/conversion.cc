#include "client/video/conversion.h"

#include <deque>
#include <mutex>

#include "client/cli/stamps.h"
#include "client/video/depth_track.h"
#include "client/video/film_writer.h"
#include "common/progress.h"
#include "common/run.h"
#include "engine/base/without_ipp.h"
#include "engine/stages/rectify/crop.h"
#include "proto/cameras.h"

namespace fathom {
namespace {

StereoOptions OptionsOf(const v1::Stereo& stereo, const Film& film) {
  StereoOptions options = ReadStereoOptions(stereo);
  if (film.grey) options.layout = Layout::kRgbd;
  return options;
}

void RefuseStereo(const VideoReader& source) {
  const std::span<const uint8_t> flag =
      source.SideData(AV_PKT_DATA_STEREO3D, AV_FRAME_DATA_STEREO3D);
  const AVStereo3DType type =
      flag.empty() ? AV_STEREO3D_2D : reinterpret_cast<const AVStereo3D*>(flag.data())->type;
  const bool multiview = (source.video().disposition & AV_DISPOSITION_MULTILAYER) != 0;
  if (!multiview && (type == AV_STEREO3D_2D || type == AV_STEREO3D_UNSPEC)) return;
  throw std::runtime_error(absl::StrCat(
      "it is stereo already (", multiview ? "spatial video" : av_stereo3d_type_name(type), ")"));
}

// Subsampled chroma needs even sides. An anaglyph needs its chroma whole.
cv::Size EyeSizeOf(cv::Size size, Layout layout) {
  return layout == Layout::kAnaglyph ? size : size + cv::Size(size.width % 2, size.height % 2);
}

PictureFormat FormatFor(const VideoReader& source, const Film& film, Layout layout, bool sdr) {
  if (!film.grey) RefuseStereo(source);
  PictureFormat format{sdr || !HasTwoEyes(layout) ? source.display().AsSdr() : source.display(),
                       layout == Layout::kAnaglyph};
  const cv::Size eye = EyeSizeOf(source.display().size, layout);
  format.display.size = film.grey ? eye : StereoSize(eye, layout);
  if (HasTwoEyes(layout) && !film.flags.no_stereo_flag)
    format.packing = layout <= Layout::kHalfSbs ? AV_STEREO3D_SIDEBYSIDE : AV_STEREO3D_TOPBOTTOM;
  return format;
}

// Stereo widens outlines by about a pixel of the smaller size, so finer ones would only cost time.
cv::Size SizeForDepth(cv::Size frame, bool fine) {
  const int factor = std::max(std::max(frame.width, frame.height) / (fine ? 640 : 400), 1);
  return {std::max(frame.width / factor, 1), std::max(frame.height / factor, 1)};
}

std::string SettingsText(const Context& context, const Film& film) {
  return absl::StrCat(context.request.SerializeAsString(), context.stream.SerializeAsString(),
                      context.model.manifest_json(), StampOf(film.depth).image_crc32c, " ",
                      film.depth_options.units_per_metre.value_or(0));
}

// The service gets small copies of the frames, and returns their depth. The frames themselves stay
// here, and are rendered in their own bit depth. Send() and Receive() run on different threads.
class Conversion {
 public:
  Conversion(const Context& context, const Film& film)
      : context_(context),
        film_(film),
        options_(OptionsOf(context.request.stereo(), film)),
        reader_(OpenSource(film.clip, film.flags.frame_rate), film.flags.start_seconds,
                film.flags.end_seconds),
        to_sdr_(reader_.display()),
        format_(FormatFor(reader_, film, options_.layout, context.request.stereo().sdr())),
        writer_(reader_, film, format_, SettingsText(context, film)),
        seconds_(std::ceil(reader_.seconds())),
        progress_("Converting, seconds", seconds_) {}

  FilmReport Run() {
    film_.depth.path.empty() ? RunOnEstimates() : RunOnOwnDepth();
    if (writer_.frames() == 0) {
      throw std::runtime_error(film_.flags.start_seconds > 0
                                   ? "it has no frame between --start and --end"
                                   : "no frame could be decoded");
    }
    writer_.Finish(context_.outputs);
    progress_.Reach(seconds_);
    return {first_.value_or(v1::EstimateDepthResponse()), format_.display.size, writer_.frames(),
            DamageIn(writer_.damaged_packets())};
  }

 private:
  struct Picture {
    cv::Mat pixels;
    Timing timing;
  };

  std::optional<Picture> Next() {
    const Owned<AVFrame> frame = writer_.Next();
    if (frame == nullptr) return std::nullopt;
    const WithoutIpp without_ipp;
    cv::Mat pixels;
    MergePlanes(*frame, pixels);
    if (const cv::Size more = EyeSizeOf(pixels.size(), options_.layout) - pixels.size();
        more != cv::Size())
      cv::copyMakeBorder(pixels, pixels, 0, more.height, 0, more.width, cv::BORDER_REPLICATE);
    // A grey video shows none of the frame's colours.
    if (!format_.display.hdr() && !film_.grey) pixels = to_sdr_(pixels);
    return Picture{pixels, {frame->pts, frame->duration}};
  }

  cv::Mat3b Reduced(const cv::Mat& pixels) const {
    const bool fine =
        options_.layout == Layout::kRgbd || context_.request.quality() == v1::QUALITY_HIGH;
    return to_sdr_(ResizePicture(pixels, SizeForDepth(pixels.size(), fine)));
  }

  void Render(const Scene& scene, Timing timing) {
    if (film_.grey) {
      rendered_.create(scene.image.size(), CV_8UC3);
      RenderGreyInto(scene, rendered_);
    } else {
      rendered_.create(format_.display.size, scene.image.type());
      RenderStereoInto(scene, options_, rendered_);
    }
    writer_.Write(rendered_, timing);
    progress_.Reach(reader_.SecondsAt(timing.pts));
  }

  void RunOnOwnDepth() {
    DepthTrack depth(film_, reader_, writer_.frames());
    while (const std::optional<Picture> picture = Next()) {
      Scene scene = depth.Next(Reduced(picture->pixels));
      scene.image = picture->pixels;
      scene.picture = {{}, scene.image.size()};
      scene.exact = scene.exact && scene.depth_m.cols >= reader_.display().size.width;
      Render(scene, picture->timing);
    }
    depth.Finish();
  }

  void RunOnEstimates() {
    v1::StreamSettings settings = context_.stream;
    settings.set_pixel_aspect(av_q2d(reader_.display().pixel_aspect));
    v1::EstimateDepthRequest& each_frame = *settings.mutable_each_frame() = context_.request;
    each_frame.set_full_size(true);
    each_frame.clear_stereo();
    each_frame.clear_evidence();
    each_frame.clear_uncertainty();
    each_frame.clear_changed();
    // Intrinsics in the frame's own pixels must say so, to be scaled to its small copy.
    GivenCamera camera =
        context_.camera.empty() ? OrThrow(ReadCamera(context_.model)) : context_.camera;
    if (camera.calibration && camera.calibration->size.empty())
      camera.calibration->size = reader_.display().size;
    WriteCamera(camera, each_frame);
    Check(context_.client.Stream(
        settings, [this](v1::StreamDepthRequest& request) { return Send(request); },
        [this](const v1::StreamDepthResponse& reply) { return Receive(reply); }));
  }

  bool Send(v1::StreamDepthRequest& request) {
    std::optional<Picture> picture = Next();
    if (!picture) return false;
    const cv::Mat3b reduced = Reduced(picture->pixels);
    reduced.copyTo(AllocateBgr(reduced.size(), *request.mutable_pixels()));
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(*std::move(picture));
    return true;
  }

  absl::Status Receive(const v1::StreamDepthResponse& reply) {
    std::unique_lock lock(mutex_);
    const Picture picture = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    const v1::EstimateDepthResponse& result = reply.result();
    ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(result.depth()));
    const v1::Window& content = result.content();
    const cv::Rect inside = cv::Rect(content.x(), content.y(), content.width(), content.height()) &
                            cv::Rect({}, depth_m.size());
    if (inside.empty()) return absl::InternalError("the server sent depth without a picture");
    Render({picture.pixels,
            depth_m(inside),
            {reply.near_m(), reply.far_m()},
            ScaleRect(inside, depth_m.size(), picture.pixels.size())},
           picture.timing);
    if (!first_) first_ = result;
    if (result.model_version() != first_->model_version()) {
      PrintProblem(absl::StrCat("A new server goes on from frame ", writer_.frames(),
                                " with model version ", result.model_version()));
      first_->set_model_version(result.model_version());
    }
    return absl::OkStatus();
  }

  const Context& context_;
  const Film& film_;
  const StereoOptions options_;
  VideoReader reader_;
  const ToneMapper to_sdr_;
  const PictureFormat format_;
  FilmWriter writer_;
  const int seconds_;
  Progress progress_;
  std::mutex mutex_;
  std::deque<Picture> waiting_;  // Each frame that awaits a reply has one entry.
  cv::Mat rendered_;
  std::optional<v1::EstimateDepthResponse> first_;
};

}  // namespace

FilmReport ConvertFilm(const Context& context, const Film& film) {
  LowerThreadPriority();  // The codecs' many threads must not delay depth estimation.
  return Conversion(context, film).Run();
}

}  // namespace fathom
