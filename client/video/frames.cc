#include "client/video/frames.h"

#include <iostream>
#include <map>
#include <sstream>

#include <opencv2/imgcodecs.hpp>

#include "client/video/reader.h"
#include "common/run.h"
#include "engine/base/bytes.h"
#include "engine/dataset/layouts/video_frames.h"
#include "engine/io/formats/encode.h"

namespace fathom {
namespace {

constexpr double kToTheEnd = std::numeric_limits<double>::infinity();

struct FrameIndex {
  std::vector<int64_t> times;  // Each frame's presentation time, in order, in the track's ticks.
  std::string is_key;          // Each frame has a byte, which is 1 for a key frame.
  int track = 0;
  cv::Size size;
};

// Reads the file's packets, and decodes none.
FrameIndex IndexFrames(const fs::path& path) {
  const Source source = OpenSource({path});
  const AVStream& video = *source.file->streams[Check(
      av_find_best_stream(source.file.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0),
      "it holds no video")];
  FrameIndex index{.track = video.index, .size = {video.codecpar->width, video.codecpar->height}};
  std::map<int64_t, bool> is_key;
  for (const Owned<AVPacket> packet = Own(av_packet_alloc()); source.read(*packet);
       av_packet_unref(packet.get())) {
    if (packet->stream_index != video.index || (packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
    if (packet->pts == AV_NOPTS_VALUE) throw std::runtime_error("its frames have no time stamps");
    is_key[packet->pts] = (packet->flags & AV_PKT_FLAG_KEY) != 0;
  }
  for (const auto& [time, key] : is_key) {
    index.is_key += static_cast<char>(key);
    index.times.push_back(time);
  }
  return index;
}

// Decodes frames by number, and goes on from the last one where that is quicker than seeking.
class FrameSeeker {
 public:
  const FrameIndex& IndexOf(const fs::path& path) {
    if (!indexes_.contains(path)) indexes_[path] = IndexFrames(path);
    return indexes_.at(path);
  }

  cv::Mat3b Decode(const fs::path& path, int number) {
    // Opening the file again costs about as much as decoding this many frames.
    constexpr int kSeekCost = 10;
    const FrameIndex& index = IndexOf(path);
    if (number >= index.times.size()) throw std::runtime_error("the video has no such frame");
    int key = number;
    while (key > 0 && index.is_key[key] == 0) --key;
    // The reader is taken out of its member, so that an exception discards it.
    std::unique_ptr<VideoReader> reader = std::move(reader_);
    if (reader == nullptr || path != path_ || number <= last_ || key > last_ + kSeekCost) {
      reader.reset();
      reader = OpenAt(path, index, key);
    }
    wanted_ = index.times[number];
    const int64_t pts = wanted_ - reader->stretch().Origin(reader->video().time_base);
    const int damaged = reader->damaged_packets();
    Owned<AVFrame> frame;
    do {
      frame = reader->Next([](AVPacket& /*other*/) {});
    } while (frame != nullptr && frame->pts < pts);
    if (frame == nullptr || frame->pts != pts || reader->damaged_packets() > damaged)
      throw std::runtime_error("the video is damaged at this frame");
    cv::Mat pixels;
    MergePlanes(*frame, pixels);
    reader_ = std::move(reader);
    path_ = path;
    last_ = number;
    return ToneMapper(reader_->display())(pixels);
  }

 private:
  std::unique_ptr<VideoReader> OpenAt(const fs::path& path, const FrameIndex& index,
                                      int key_frame) {
    Source source = OpenSource({path});
    if (key_frame > 0) {
      Check(av_seek_frame(source.file.get(), index.track, index.times[key_frame],
                          AVSEEK_FLAG_BACKWARD),
            "seeking");
    }
    wanted_ = AV_NOPTS_VALUE;
    // The decoder gives no frame for a packet with this flag, which saves converting it to RGB.
    source.read = [this, read = std::move(source.read)](AVPacket& packet) {
      if (!read(packet)) return false;
      if (packet.pts < wanted_) packet.flags |= AV_PKT_FLAG_DISCARD;
      return true;
    };
    return std::make_unique<VideoReader>(std::move(source), 0, kToTheEnd);
  }

  std::map<fs::path, FrameIndex> indexes_;
  std::unique_ptr<VideoReader> reader_;
  fs::path path_;
  int last_ = 0;        // The number of the frame that `reader_` gave last.
  int64_t wanted_ = 0;  // The time of the frame that is being decoded.
};

absl::StatusOr<std::string> AnswerFrameRequest(const std::string& request, FrameSeeker& seeker,
                                               FrameReply& reply) {
  std::istringstream words(request);
  int number = 0;
  std::string extension;
  std::string path;
  if (!std::getline((words >> number >> extension).ignore(), path, '\0'))
    return absl::InvalidArgumentError("not a request for a frame");
  const FrameIndex& index = seeker.IndexOf(path);
  reply = {static_cast<int32_t>(index.times.size()), index.size.width, index.size.height};
  if (number < 0) return index.is_key;
  const cv::Mat3b picture = seeker.Decode(path, number);
  return extension == ".jpg" ? EncodeImage(extension, picture, {cv::IMWRITE_JPEG_QUALITY, 97})
                             : EncodeImage(extension, picture);
}

}  // namespace

bool AsksForFrames(int argc, char** argv) { return argc == 2 && argv[1] == kFramesCommand; }

int ServeFrames() {
  PrepareProcess();
  FrameSeeker seeker;
  for (std::string request; std::cout && std::getline(std::cin, request, '\0');) {
    FrameReply reply{};
    const absl::StatusOr<std::string> picture = CatchAs(absl::StatusCode::kInvalidArgument, [&] {
      return AnswerFrameRequest(request, seeker, reply);
    });
    const std::string_view body = picture.ok() ? *picture : picture.status().message();
    if (!picture.ok()) reply.frames = -1;
    reply.bytes = body.size();
    std::cout << BytesOf(&reply) << body << std::flush;
  }
  return std::cout ? 0 : 1;
}

}  // namespace fathom
