// Writes ROS 2 messages and MCAP files, from their specifications.
#pragma once

#include <map>

#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include "engine/base/bytes.h"
#include "engine/base/camera.h"
#include "tests/support/support.h"

namespace fathom {

template <class... T>
std::string LittleEndian(const T&... values) {
  return absl::StrCat(BytesOf(&values)...);
}

inline std::string WithLength(std::string_view bytes) {
  return absl::StrCat(LittleEndian<uint32_t>(bytes.size()), bytes);
}

// Starts a CDR message with its std_msgs/Header.
class RosMessage {
 public:
  RosMessage(double seconds, const std::string& frame_id) {
    Add<int32_t>(seconds).Add<uint32_t>(std::fmod(seconds, 1) * 1e9).Text(frame_id);
  }

  template <class T>
  RosMessage& Add(T value) {
    body_.append(-body_.size() % sizeof(T), '\0').append(BytesOf(&value));
    return *this;
  }
  RosMessage& Bytes(std::string_view bytes) {
    Add<uint32_t>(bytes.size()).body_ += bytes;
    return *this;
  }
  RosMessage& Text(const std::string& text) { return Bytes(text + '\0'); }
  RosMessage& Doubles(const std::vector<double>& values) {
    for (const double value : values) Add(value);
    return *this;
  }

  std::string Finish() const { return std::string("\0\1\0\0", 4) + body_; }

  // Each row is padded by two bytes.
  std::string Image(const std::string& encoding, const cv::Mat& pixels, bool big_endian = false) {
    std::string data;
    for (int y = 0; y < pixels.rows; ++y)
      data.append(pixels.ptr<char>(y), pixels.cols * pixels.elemSize()).append(2, 'x');
    Add<uint32_t>(pixels.rows).Add<uint32_t>(pixels.cols).Text(encoding).Add<uint8_t>(big_endian);
    return Add<uint32_t>(data.size() / pixels.rows).Bytes(data).Finish();
  }

  std::string Compressed(const std::string& format, std::string_view data) {
    return Text(format).Bytes(data).Finish();
  }

  // The rectified image's focal length is a tenth shorter.
  std::string CameraInfo(cv::Size size, const Intrinsics& k, double k1 = 0) {
    Add<uint32_t>(size.height).Add<uint32_t>(size.width).Text("plumb_bob");
    Add<uint32_t>(5).Doubles({k1, 0, 0, 0, 0}).Doubles({k.fx, 0, k.cx, 0, k.fy, k.cy, 0, 0, 1});
    Doubles({1, 0, 0, 0, 1, 0, 0, 0, 1});
    Doubles({0.9 * k.fx, 0, k.cx, 0, 0, 0.9 * k.fy, k.cy, 0, 0, 0, 1, 0});
    for (int i = 0; i < 6; ++i) Add<uint32_t>(0);
    return Add<uint8_t>(0).Finish();
  }

 private:
  std::string body_;
};

// Returns what follows compressedDepth's header, for the codec RVL.
inline std::string EncodeRvl(const cv::Mat1w& values) {
  std::vector<uint32_t> nibbles;
  const auto add = [&](uint32_t number) {
    for (; number > 7; number >>= 3) nibbles.push_back(8 | (number & 7));
    nibbles.push_back(number);
  };
  int last = 0;
  for (auto at = values.begin(); at != values.end();) {
    const auto first = std::find_if(at, values.end(), [](int value) { return value != 0; });
    const auto end = std::find(first, values.end(), 0);
    add(first - at);
    add(end - first);
    for (at = first; at != end; last = *at++)
      add(std::cmp_greater_equal(*at, last) ? 2 * (*at - last) : 2 * (last - *at) - 1);
  }
  std::vector<uint32_t> words((nibbles.size() + 7) / 8);
  for (size_t i = 0; i < nibbles.size(); ++i) words[i / 8] |= nibbles[i] << (28 - i % 8 * 4);
  return absl::StrCat(LittleEndian(values.cols, values.rows), BytesOf(words.data(), words.size()));
}

class BagWriter {
 public:
  // Each message has its own chunk, unless `compression` is "unchunked".
  explicit BagWriter(std::string compression = "") : compression_(std::move(compression)) {}

  void Add(const std::string& topic, const std::string& type, std::string_view message) {
    const auto [entry, added] = channels_.try_emplace(topic, channels_.size() + 1);
    const std::string id = LittleEndian(entry->second);
    std::string records;
    if (added) {
      records += Record(
          3, id + WithLength("sensor_msgs/msg/" + type) + WithLength("ros2msg") + WithLength(""));
      records += Record(4, id + id + WithLength(topic) + WithLength("cdr") + WithLength(""));
    }
    records += Record(5, absl::StrCat(id, std::string(20, '\0'), message));
    data_ += compression_ == "unchunked" ? records : Chunk(records);
  }

  std::string File() const {
    const std::string magic = "\x89MCAP0\r\n";
    return magic + Record(1, WithLength("ros2") + WithLength("")) + data_ +
           Record(15, std::string(4, '\0')) + Record(2, std::string(20, '\0')) + magic;
  }

 private:
  static std::string Record(uint8_t opcode, const std::string& content) {
    return LittleEndian(opcode, content.size()) + content;
  }

  std::string Chunk(const std::string& records) const {
    std::string stored(2 * records.size() + 1000, '\0');
    if (compression_ == "zstd") {
      stored.resize(ZSTD_compress(stored.data(), stored.size(), records.data(), records.size(), 1));
    } else if (compression_ == "lz4") {
      stored.resize(LZ4F_compressFrame(stored.data(), stored.size(), records.data(), records.size(),
                                       nullptr));
    } else {
      stored = records;
    }
    const uint32_t crc = crc32_z(0, reinterpret_cast<const Bytef*>(records.data()), records.size());
    return Record(6, std::string(16, '\0') + LittleEndian(records.size(), crc) +
                         WithLength(compression_) + LittleEndian(stored.size()) + stored);
  }

  std::string compression_;
  std::map<std::string, uint16_t> channels_;
  std::string data_;
};

}  // namespace fathom
