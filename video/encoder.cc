#include "video/encoder.h"

#include "engine/base/parallel.h"

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

namespace fathom {
namespace {

cv::Size Even(cv::Size size) {
  return {size.width + size.width % 2, size.height + size.height % 2};
}

}  // namespace

VideoEncoder::VideoEncoder(const VideoReader& source, const StereoFlags& flags, Muxer& muxer)
    : muxer_(muxer),
      full_chroma_(flags.stereo.layout == Layout::kAnaglyph),  // Its two eyes are in its chroma.
      eye_size_(full_chroma_ ? source.look().size : Even(source.look().size)),
      encoder_(NewEncoder("libx264", source.video().time_base)),
      to_yuv_(absl::StrCat(
                  "scale=out_range=tv:out_chroma_loc=left:out_color_matrix=", source.look().matrix,
                  ":", kExactColours, ",format=", full_chroma_ ? "yuv444p" : "yuv420p"),
              source.video().time_base) {
  const Look& look = source.look();
  const cv::Size size = StereoSize(eye_size_, flags.stereo.layout);
  AVCodecContext& encoder = *encoder_;
  encoder.width = size.width;
  encoder.height = size.height;
  encoder.sample_aspect_ratio = look.pixel_aspect;
  encoder.pix_fmt = full_chroma_ ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P;
  encoder.color_range = AVCOL_RANGE_MPEG;
  encoder.colorspace = look.matrix;
  encoder.color_primaries = look.primaries;
  encoder.color_trc = look.transfer;
  encoder.chroma_sample_location = AVCHROMA_LOC_LEFT;
  encoder.framerate =
      av_guess_frame_rate(&source.file(), source.file().streams[source.video().index], nullptr);
  encoder.flags |= AV_CODEC_FLAG_FRAME_DURATION;
  encoder.thread_count = AvailableCpus();
  av_opt_set(encoder.priv_data, "preset", flags.preset.c_str(), 0);
  av_opt_set_double(encoder.priv_data, "crf", flags.crf, 0);
  track_ = &muxer.AddEncoded(source.video(), encoder);
  track_->avg_frame_rate = source.video().avg_frame_rate;
}

void VideoEncoder::Write(const cv::Mat3b& picture, Timing timing) {
  const Owned<AVFrame> frame = Own(av_frame_alloc());
  frame->format = AV_PIX_FMT_BGR24;
  frame->width = picture.cols;
  frame->height = picture.rows;
  frame->pts = timing.pts;
  frame->duration = timing.duration;
  frame->data[0] = picture.data;
  frame->linesize[0] = picture.step;
  // Lent, since the filter is done with it before this returns.
  frame->buf[0] = av_buffer_create(
      picture.data, picture.step * picture.rows, [](void*, uint8_t*) {}, nullptr,
      AV_BUFFER_FLAG_READONLY);
  to_yuv_.Push(frame.get());
  while (const Owned<AVFrame> yuv = to_yuv_.Pop()) {
    yuv->sample_aspect_ratio = encoder_->sample_aspect_ratio;
    muxer_.Encode(yuv.get(), *encoder_, *track_);
  }
}

}  // namespace fathom
