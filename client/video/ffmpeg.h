// Wraps FFmpeg's C API with ownership and error handling. In this folder, failures are exceptions,
// which the command line converts to a status.
#pragma once

#include <array>
#include <memory>
#include <stdexcept>
#include <string_view>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <opencv2/core.hpp>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

namespace fathom {

struct FfmpegDeleter {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFilterGraph* graph) const { avfilter_graph_free(&graph); }
  void operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) {
      avformat_close_input(&file);
    } else {
      avio_closep(&file->pb);
      avformat_free_context(file);
    }
  }
};

template <class T>
using Owned = std::unique_ptr<T, FfmpegDeleter>;

template <class T>
Owned<T> Own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owned<T>(allocated);
}

// Returns `result`, or throws if it is an FFmpeg error code.
inline int Check(int result, std::string_view subject) {
  if (result >= 0) return result;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> words{};
  av_strerror(result, words.data(), words.size());
  throw std::runtime_error(absl::StrCat(subject, ": ", words.data()));
}

inline void Check(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

template <class T>
T OrThrow(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

inline std::string NameOf(const AVChannelLayout& layout) {
  std::array<char, 256> name{};
  av_channel_layout_describe(&layout, name.data(), name.size());
  return name.data();
}

// Returns whether an FFmpeg call produced a frame or packet, and throws on a real error.
inline bool Received(int result, std::string_view subject) {
  return result != AVERROR(EAGAIN) && result != AVERROR_EOF && Check(result, subject) >= 0;
}

// Returns whether `result` indicates corrupt input. Decoders report corruption with many different
// codes, so any error counts except out of memory, EAGAIN and end of file.
inline bool IsDamage(int result) {
  if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
  return result < 0 && result != AVERROR(EAGAIN) && result != AVERROR_EOF;
}

// Passes each frame that `packet` completes to `take`. A null packet drains the decoder. Returns
// false if the data was corrupt.
template <class Take>
bool DecodeEach(AVCodecContext& decoder, const AVPacket* packet, const Take& take) {
  constexpr int kMaxErrors = 16;  // A decoder might repeat an error for ever.
  int errors = IsDamage(avcodec_send_packet(&decoder, packet));
  for (const Owned<AVFrame> frame = Own(av_frame_alloc()); errors < kMaxErrors;) {
    const int result = avcodec_receive_frame(&decoder, frame.get());
    if (result >= 0) {
      take(*frame);
    } else if (IsDamage(result)) {
      ++errors;
    } else {
      break;
    }
  }
  return errors == 0;
}

// Passes each packet that `frame` completes to `take`. A null frame drains the encoder.
template <class Take>
void EncodeEach(AVCodecContext& encoder, const AVFrame* frame, const Take& take) {
  Check(avcodec_send_frame(&encoder, frame), "encoding");
  const Owned<AVPacket> packet = Own(av_packet_alloc());
  while (Received(avcodec_receive_packet(&encoder, packet.get()), "encoding")) take(*packet);
}

inline cv::Mat PlaneOf(const AVFrame& frame, int index, cv::Size size) {
  const bool deep =
      av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].depth > 8;
  return {size, deep ? CV_16U : CV_8U, frame.data[index],
          static_cast<size_t>(frame.linesize[index])};
}

// Interleaves a frame's green, blue and red planes into `bgr`, which is made if it does not fit.
inline void MergePlanes(const AVFrame& frame, cv::Mat& bgr) {
  const auto plane = [&](int i) { return PlaneOf(frame, i, {frame.width, frame.height}); };
  cv::merge(std::vector{plane(1), plane(0), plane(2)}, bgr);
}

inline const AVPacketSideData* SideDataOf(const AVCodecParameters& track,
                                          AVPacketSideDataType type) {
  return av_packet_side_data_get(track.coded_side_data, track.nb_coded_side_data, type);
}

inline Owned<AVCodecContext> OpenDecoder(const AVStream& stream, int threads = 1) {
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  const std::string subject =
      absl::StrCat("decoding ", avcodec_get_name(stream.codecpar->codec_id));
  if (codec == nullptr) Check(AVERROR_DECODER_NOT_FOUND, subject);
  Owned<AVCodecContext> decoder = Own(avcodec_alloc_context3(codec));
  Check(avcodec_parameters_to_context(decoder.get(), stream.codecpar), subject);
  decoder->pkt_timebase = stream.time_base;
  decoder->thread_count = threads;
  Check(avcodec_open2(decoder.get(), codec, nullptr), subject);
  return decoder;
}

// Returns an encoder that the caller must configure and then open.
inline Owned<AVCodecContext> NewEncoder(const char* name, AVRational time_base) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name);
  if (codec == nullptr) Check(AVERROR_ENCODER_NOT_FOUND, name);
  Owned<AVCodecContext> encoder = Own(avcodec_alloc_context3(codec));
  encoder->time_base = time_base;
  encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  return encoder;
}

}  // namespace fathom
