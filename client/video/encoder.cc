#include "client/video/encoder.h"

#include "client/video/yuv.h"
#include "engine/base/parallel.h"

extern "C" {
#include <libavutil/csp.h>
#include <libavutil/opt.h>
}

namespace fathom {
namespace {

cv::Size Even(cv::Size size) {
  return {size.width + size.width % 2, size.height + size.height % 2};
}

}  // namespace

VideoEncoder::VideoEncoder(const VideoReader& source, const StereoFlags& flags, Layout layout,
                           Muxer& muxer)
    : muxer_(muxer),
      full_chroma_(layout == Layout::kAnaglyph),  // Anaglyphs need 4:4:4 chroma.
      eye_size_(full_chroma_ ? source.display().size : Even(source.display().size)),
      encoder_(NewEncoder("libx264", source.video().time_base)) {
  const DisplayFormat& display = source.display();
  const cv::Size size = StereoSize(eye_size_, layout);
  AVCodecContext& encoder = *encoder_;
  encoder.width = size.width;
  encoder.height = size.height;
  encoder.sample_aspect_ratio = display.pixel_aspect;
  encoder.pix_fmt = full_chroma_ ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P;
  encoder.color_range = AVCOL_RANGE_MPEG;
  encoder.colorspace = display.matrix;
  encoder.color_primaries = display.primaries;
  encoder.color_trc = display.transfer;
  encoder.chroma_sample_location = AVCHROMA_LOC_CENTER;
  encoder.framerate =
      av_guess_frame_rate(&source.file(), source.file().streams[source.video().index], nullptr);
  encoder.flags |= AV_CODEC_FLAG_FRAME_DURATION;
  encoder.thread_count = AvailableCpus() + 1;
  av_opt_set(encoder.priv_data, "preset", flags.preset.c_str(), 0);
  // With this preset's coarse motion search, B-frames take a third of the time and save no space.
  if (flags.preset == "superfast")
    av_opt_set(encoder.priv_data, "x264-params", "bframes=0:weightp=0", 0);
  av_opt_set_double(encoder.priv_data, "crf", flags.crf, 0);
  track_ = &muxer.AddEncoded(source.video(), encoder);
  track_->avg_frame_rate = source.video().avg_frame_rate;
  frame_->format = encoder.pix_fmt;
  frame_->width = size.width;
  frame_->height = size.height;
  frame_->sample_aspect_ratio = display.pixel_aspect;
  Check(av_frame_get_buffer(frame_.get(), 0), "encoding");
}

void VideoEncoder::Write(const cv::Mat3b& picture, Timing timing) {
  const cv::Size size(frame_->width, frame_->height);
  if (picture.size() != size)
    throw std::runtime_error("the server sent a picture of the wrong size");
  Check(av_frame_make_writable(frame_.get()), "encoding");
  const cv::Size chroma = full_chroma_ ? size : size / 2;
  const AVLumaCoefficients& luma = *av_csp_luma_coeffs_from_avcsp(encoder_->colorspace);
  ToYuv(picture, cv::Vec3d(av_q2d(luma.cb), av_q2d(luma.cg), av_q2d(luma.cr)),
        {PlaneOf(*frame_, 0, size), PlaneOf(*frame_, 1, chroma), PlaneOf(*frame_, 2, chroma)});
  frame_->pts = timing.pts;
  frame_->duration = timing.duration;
  muxer_.Encode(frame_.get(), *encoder_, *track_);
}

}  // namespace fathom
