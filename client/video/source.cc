#include "client/video/source.h"

#include <fstream>

#include <webp/demux.h>

#include "engine/io/image/header.h"
#include "engine/io/image/webp.h"
#include "engine/simd/resize.h"

namespace fathom {
namespace {

// Describes a track of raw frames that lasts for `ticks` of `time_base`.
Owned<AVFormatContext> RawVideo(cv::Size size, AVPixelFormat format, AVRational time_base,
                                int64_t ticks, int64_t frames) {
  Owned<AVFormatContext> file = Own(avformat_alloc_context());
  AVStream* video = avformat_new_stream(file.get(), nullptr);
  if (video == nullptr) throw std::bad_alloc();
  video->codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
  video->codecpar->codec_id = AV_CODEC_ID_RAWVIDEO;
  video->codecpar->format = format;
  video->codecpar->width = size.width;
  video->codecpar->height = size.height;
  video->time_base = time_base;
  video->avg_frame_rate = video->r_frame_rate =
      av_d2q(frames / (ticks * av_q2d(time_base)), 1 << 16);
  file->duration = av_rescale_q(ticks, time_base, AV_TIME_BASE_Q);
  return file;
}

void FillPacket(const cv::Mat& pixels, int64_t pts, int64_t duration, AVPacket& packet) {
  Check(av_new_packet(&packet, pixels.total() * pixels.elemSize()), "reading");
  pixels.copyTo(cv::Mat(pixels.size(), pixels.type(), packet.data));
  packet.pts = packet.dts = pts;
  packet.duration = duration;
  packet.flags = AV_PKT_FLAG_KEY;
}

// FFmpeg reads only a WebP's still form.
Source OpenWebp(const fs::path& path) {
  const auto bytes = std::make_shared<std::string>(OrThrow(ReadFile(path)));
  const cv::Size2l canvas = WebpSize(*bytes);
  Check(CheckPixelCount(canvas.width, canvas.height, kDefaultMaxPixels));
  WebPAnimDecoderOptions options;
  WebPAnimDecoderOptionsInit(&options);
  options.color_mode = MODE_bgrA;  // Premultiplying shows what is transparent as black.
  const WebPData data{reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size()};
  const std::shared_ptr<WebPAnimDecoder> decoder(WebPAnimDecoderNew(&data, &options),
                                                 WebPAnimDecoderDelete);
  if (decoder == nullptr) throw std::runtime_error("damaged or truncated WebP");
  std::vector<int64_t> starts = {0};
  WebPIterator frame;
  for (int number = 1;
       WebPDemuxGetFrame(WebPAnimDecoderGetDemuxer(decoder.get()), number, &frame) != 0; ++number) {
    // Browsers show a frame of 10 ms or less for 100 ms.
    starts.push_back(starts.back() + (frame.duration > 10 ? frame.duration : 100));
    WebPDemuxReleaseIterator(&frame);
  }
  const cv::Size size(canvas);
  return {RawVideo(size, AV_PIX_FMT_BGR0, {1, 1000}, starts.back(), std::ssize(starts) - 1),
          [bytes, decoder, starts, size, i = size_t{0}](AVPacket& packet) mutable {
            if (++i >= starts.size()) return false;
            uint8_t* pixels = nullptr;
            if (int end = 0; WebPAnimDecoderGetNext(decoder.get(), &pixels, &end) == 0)
              throw std::runtime_error("damaged or truncated WebP");
            FillPacket(cv::Mat(size, CV_8UC4, pixels), starts[i - 1], starts[i] - starts[i - 1],
                       packet);
            return true;
          }};
}

Source OpenImages(const std::vector<fs::path>& frames, double frame_rate) {
  const auto decode = [](const fs::path& path) {
    return OrThrow(About(path.string(), DecodeImage(OrThrow(ReadFile(path))))).pixels;
  };
  const cv::Size size = decode(frames.front()).size();
  return {RawVideo(size, AV_PIX_FMT_BGR24, av_inv_q(av_d2q(frame_rate, 1 << 16)), frames.size(),
                   frames.size()),
          [decode, frames, size, i = size_t{0}](AVPacket& packet) mutable {
            if (i == frames.size()) return false;
            FillPacket(ResizeImage(decode(frames[i]), size), i, 1, packet);
            ++i;
            return true;
          }};
}

}  // namespace

Source OpenSource(const Clip& clip, double frame_rate) {
  if (!clip.frames.empty()) return OpenImages(clip.frames, frame_rate);
  if (std::string start(12, '\0'); fs::is_regular_file(clip.path)) {
    std::ifstream(clip.path, std::ios::binary).read(start.data(), std::ssize(start));
    if (IsWebp(start)) return OpenWebp(clip.path);
  }
  AVFormatContext* opened = nullptr;
  // With this prefix, no name is taken for a URL, and a playlist may name only local files.
  Check(avformat_open_input(&opened, ("file:" + clip.path.string()).c_str(), nullptr, nullptr),
        "not a video, or a damaged one");
  Owned<AVFormatContext> file(opened);
  Check(avformat_find_stream_info(opened, nullptr), "a damaged video");
  return {std::move(file), [opened](AVPacket& packet) {
            return Received(av_read_frame(opened, &packet), "reading");
          }};
}

}  // namespace fathom
