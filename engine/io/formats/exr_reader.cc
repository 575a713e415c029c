#include "engine/io/formats/exr_reader.h"

#include <algorithm>
#include <vector>

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfStdIO.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

namespace fathom {
namespace {

struct ExrChannel {
  int part;
  std::string name;
  // The name's last two pieces in lower case, as "depth" and "z" of ViewLayer.Depth.Z. A channel
  // without a layer takes its part's name as one.
  std::string layer;
  std::string component;
};

using ExrChannels = std::vector<ExrChannel>;

// Lists every channel but alpha.
ExrChannels ListChannels(const Imf::MultiPartInputFile& file) {
  const auto last_piece = [](std::string_view name) {
    return absl::AsciiStrToLower(name.substr(name.rfind('.') + 1));
  };
  ExrChannels channels;
  for (int part = 0; part < file.parts(); ++part) {
    const Imf::Header& header = file.header(part);
    for (auto entry = header.channels().begin(); entry != header.channels().end(); ++entry) {
      const std::string name = entry.name();
      std::string layer = file.parts() > 1 && header.hasName() ? header.name() : "";
      if (absl::StrContains(name, '.')) layer = name.substr(0, name.rfind('.'));
      if (last_piece(name) != "a")
        channels.push_back({part, name, last_piece(layer), last_piece(name)});
    }
  }
  return channels;
}

// Returns the channels that are the most likely to be depth.
ExrChannels LikeliestChannels(const ExrChannels& all) {
  // The Z of a normal or of a position has an X beside it.
  const auto in_vector = [&](const ExrChannel& channel) {
    return std::ranges::any_of(all, [&](const ExrChannel& other) {
      return other.layer == channel.layer && other.component == "x";
    });
  };
  const auto rank = [&](const ExrChannel& channel) {
    if (channel.layer == "depth" || channel.component == "depth") return 0;
    if (channel.component == "z" && channel.layer.empty()) return 1;
    if (absl::StrContains(absl::AsciiStrToLower(channel.name), "depth")) return 2;
    return channel.component == "z" && !in_vector(channel) ? 3 : 4;
  };
  ExrChannels best;
  int best_rank = 4;
  for (const ExrChannel& channel : all) {
    const int own_rank = rank(channel);
    if (own_rank < best_rank) best.clear();
    if (own_rank <= best_rank) best.push_back(channel);
    best_rank = std::min(best_rank, own_rank);
  }
  return best;
}

cv::Rect RectOf(const Imath::Box2i& box) {
  return {box.min.x, box.min.y, box.max.x - box.min.x + 1, box.max.y - box.min.y + 1};
}

cv::Mat1f ReadChannel(Imf::MultiPartInputFile& file, const ExrChannel& channel) {
  Imf::InputPart part(file, channel.part);
  const Imath::Box2i& window = part.header().dataWindow();
  const cv::Rect stored = RectOf(window);
  cv::Mat1f values = cv::Mat1f::zeros(stored.size());
  Imf::FrameBuffer buffer;
  buffer.insert(channel.name, Imf::Slice::Make(Imf::FLOAT, values.data, window));
  part.setFrameBuffer(buffer);
  part.readPixels(window.min.y, window.max.y);
  const cv::Rect shown = RectOf(part.header().displayWindow());
  if (shown == stored) return values;
  cv::Mat1f whole = cv::Mat1f::zeros(shown.size());
  if (const cv::Rect both = shown & stored; !both.empty())
    values(both - stored.tl()).copyTo(whole(both - shown.tl()));
  return whole;
}

absl::StatusOr<cv::Mat> ReadDepthChannels(Imf::MultiPartInputFile& file) {
  constexpr size_t kMaxChannels = 1024;
  const ExrChannels all = ListChannels(file);
  RETURN_IF_ERROR(CheckRange("the number of its channels", all.size(), 1, kMaxChannels));
  const ExrChannels channels = LikeliestChannels(all);
  if (channels.size() == 1) return ReadChannel(file, channels[0]);
  // The library lists channels in alphabetical order.
  const auto joined = [&](std::string_view separator, std::string ExrChannel::* field) {
    return absl::StrJoin(channels, separator, [&](std::string* text, const ExrChannel& channel) {
      text->append(channel.*field);
    });
  };
  const std::string components = joined("", &ExrChannel::component);
  if (components != "bgr" && components != "xyz") {
    return absl::InvalidArgumentError(absl::StrCat("its depth could be any of the channels ",
                                                   joined(", ", &ExrChannel::name),
                                                   "; save one layer, with depth as Z"));
  }
  std::vector<cv::Mat> planes;
  for (const ExrChannel& channel : channels) planes.push_back(ReadChannel(file, channel));
  // Game engines write depth as red, and leave green and blue at 0.
  if (!cv::hasNonZero(planes[0]) && !cv::hasNonZero(planes[1])) return planes[2];
  cv::Mat picture;
  cv::merge(planes, picture);
  return picture;
}

}  // namespace

absl::StatusOr<cv::Mat> DecodeExrDepth(std::string_view bytes) {
  try {
    Imf::StdISStream stream;
    stream.str(std::string(bytes));
    Imf::MultiPartInputFile file(stream, /*numThreads=*/0);
    return ReadDepthChannels(file);
  } catch (const Iex::BaseExc& error) {
    return absl::InvalidArgumentError(absl::StrCat("damaged or truncated EXR: ", error.what()));
  }
}

}  // namespace fathom
