#include "client/video/encoder.h"

#include "client/video/yuv.h"
#include "engine/base/parallel.h"

extern "C" {
#include <libavutil/csp.h>
#include <libavutil/opt.h>
}

namespace fathom {
namespace {

const char* EncoderFor(const DisplayFormat& display, std::string_view codec) {
  if (codec == "h264" && display.hdr())
    throw std::runtime_error("it is HDR, which players do not take as H.264; give --sdr too");
  // Hardware decodes H.264 only up to level 5.2, and to 4096 pixels a side.
  constexpr int kMaxMacroblocks = 36'864;
  const auto [width, height] = display.size;
  const bool large = std::max(width, height) > 4096 ||
                     ((width + 15) / 16) * ((height + 15) / 16) > kMaxMacroblocks;
  return codec == "hevc" || (codec.empty() && (large || display.hdr())) ? "libx265" : "libx264";
}

void Configure(const VideoFlags& flags, AVCodecContext& encoder) {
  av_opt_set(encoder.priv_data, "preset", flags.preset.c_str(), 0);
  av_opt_set_double(encoder.priv_data, "crf", flags.crf, 0);
  if (encoder.codec_id == AV_CODEC_ID_HEVC) {
    encoder.thread_count = 0;
    av_opt_set(encoder.priv_data, "x265-params",
               absl::StrCat("log-level=none:open-gop=0:pools=", AvailableCpus()).c_str(), 0);
    return;
  }
  encoder.thread_count = AvailableCpus() + 1;
  // With this preset's coarse motion search, B-frames take a third of the time and save no space.
  if (flags.preset == "superfast")
    av_opt_set(encoder.priv_data, "x264-params", "bframes=0:weightp=0", 0);
}

// The encoder passes these on to both its bitstream and the container.
void CopyHdrMetadata(const VideoReader& source, AVCodecContext& encoder) {
  for (const auto& [in_container, in_frame] :
       {std::pair(AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA),
        std::pair(AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL),
        std::pair(AV_PKT_DATA_AMBIENT_VIEWING_ENVIRONMENT,
                  AV_FRAME_DATA_AMBIENT_VIEWING_ENVIRONMENT)}) {
    const std::span<const uint8_t> data = source.SideData(in_container, in_frame);
    if (data.empty()) continue;
    AVFrameSideData* copy = av_frame_side_data_new(
        &encoder.decoded_side_data, &encoder.nb_decoded_side_data, in_frame, data.size(), 0);
    if (copy == nullptr) throw std::bad_alloc();
    std::ranges::copy(data, copy->data);
  }
}

void AddSideData(AVPacketSideDataType type, std::span<const uint8_t> data,
                 AVCodecParameters& track) {
  if (data.empty()) return;
  AVPacketSideData* copy = av_packet_side_data_new(&track.coded_side_data,
                                                   &track.nb_coded_side_data, type, data.size(), 0);
  if (copy == nullptr) throw std::bad_alloc();
  std::ranges::copy(data, copy->data);
}

// QuickTime has no flag, so there x264 marks each frame. FFmpeg fails on a file that has both.
void FlagAsStereo(AVStereo3DType packing, const Muxer& muxer, AVCodecParameters& track,
                  AVFrame& frame) {
  // With any other view, the MP4 muxer would also claim that this is Apple's spatial video.
  const AVStereo3D stereo{.type = packing, .view = AV_STEREO3D_VIEW_UNSPEC};
  if (!muxer.IsQuickTime()) {
    AddSideData(AV_PKT_DATA_STEREO3D, {reinterpret_cast<const uint8_t*>(&stereo), sizeof(stereo)},
                track);
    return;
  }
  AVStereo3D* mark = av_stereo3d_create_side_data(&frame);
  if (mark == nullptr) throw std::bad_alloc();
  *mark = stereo;
}

}  // namespace

VideoEncoder::VideoEncoder(const VideoReader& source, const PictureFormat& format,
                           const VideoFlags& flags, Muxer& muxer)
    : full_chroma_(format.full_chroma),
      encoder_(NewEncoder(EncoderFor(format.display, flags.codec), source.video().time_base)) {
  const DisplayFormat& display = format.display;
  AVCodecContext& encoder = *encoder_;
  encoder.width = display.size.width;
  encoder.height = display.size.height;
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
  if (display.hdr()) {
    encoder.pix_fmt = AV_PIX_FMT_YUV420P10;
    CopyHdrMetadata(source, encoder);
  }
  Configure(flags, encoder);
  track_ = &muxer.AddEncoded(source.video(), encoder);
  track_->avg_frame_rate = source.video().avg_frame_rate;
  // Apple's players take HEVC only under this tag.
  if (encoder.codec_id == AV_CODEC_ID_HEVC && !muxer.IsMatroska())
    track_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  if (!source.display().hdr())
    AddSideData(AV_PKT_DATA_ICC_PROFILE,
                source.SideData(AV_PKT_DATA_ICC_PROFILE, AV_FRAME_DATA_ICC_PROFILE),
                *track_->codecpar);
  frame_->format = encoder.pix_fmt;
  frame_->width = encoder.width;
  frame_->height = encoder.height;
  frame_->sample_aspect_ratio = display.pixel_aspect;
  Check(av_frame_get_buffer(frame_.get(), 0), "encoding");
  if (format.packing != AV_STEREO3D_2D)
    FlagAsStereo(format.packing, muxer, *track_->codecpar, *frame_);
}

void VideoEncoder::Write(const cv::Mat& picture, Timing timing, const PacketSink& sink) {
  const cv::Size size = picture.size();
  Check(av_frame_make_writable(frame_.get()), "encoding");
  const cv::Size chroma = full_chroma_ ? size : size / 2;
  const AVLumaCoefficients& luma = *av_csp_luma_coeffs_from_avcsp(encoder_->colorspace);
  ToYuv(picture, cv::Vec3d(av_q2d(luma.cb), av_q2d(luma.cg), av_q2d(luma.cr)),
        {PlaneOf(*frame_, 0, size), PlaneOf(*frame_, 1, chroma), PlaneOf(*frame_, 2, chroma)});
  frame_->pts = timing.pts;
  frame_->duration = timing.duration;
  EncodeEach(*encoder_, frame_.get(), sink);
}

void VideoEncoder::Finish(const PacketSink& sink) {
  // x265 learns its reordering delay from the third frame, and without one gives arbitrary decoding
  // times. So few frames are never reordered.
  const bool in_order = encoder_->frame_num < 3;
  EncodeEach(*encoder_, nullptr, [&](AVPacket& packet) {
    if (in_order) packet.dts = packet.pts;
    sink(packet);
  });
}

}  // namespace fathom
