#include "engine/io/formats/png_writer.h"

#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <vector>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <opencv2/imgproc.hpp>

#include "engine/base/bytes.h"

namespace fathom {
namespace {

std::string BigEndian(uint32_t value) {
  value = htonl(value);
  return std::string(BytesOf(&value));
}

// Converts a row to PNG's layout: RGB order and big-endian samples.
void StoreRow(const cv::Mat& row, cv::Mat& stored) {
  if (row.channels() == 3) {
    cv::cvtColor(row, stored, cv::COLOR_BGR2RGB);
  } else {
    row.copyTo(stored);
  }
  if (row.depth() != CV_16U) return;
  std::for_each_n(stored.ptr<uint16_t>(), row.cols, [](uint16_t& value) { value = htons(value); });
}

class Deflater {
 public:
  explicit Deflater(std::string& png) : png_(png) {
    isal_deflate_init(stream_.get());
    stream_->gzip_flag = IGZIP_ZLIB;
    stream_->level = 1;
    stream_->level_buf = work_.data();
    stream_->level_buf_size = work_.size();
  }

  void Add(const cv::Mat1b& bytes, bool last) {
    stream_->next_in = bytes.data;
    stream_->avail_in = bytes.total();
    stream_->end_of_stream = last;
    do {
      stream_->next_out = chunk_.data();
      stream_->avail_out = chunk_.size();
      CV_Assert(isal_deflate(stream_.get()) == COMP_OK);
      const size_t made = chunk_.size() - stream_->avail_out;
      if (made > 0) AddPngChunk("IDAT", BytesOf(chunk_.data(), made), png_);
    } while (stream_->avail_out == 0);
  }

 private:
  std::string& png_;
  std::unique_ptr<isal_zstream> stream_ = std::make_unique<isal_zstream>();
  std::vector<uint8_t> work_ = std::vector<uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  std::vector<uint8_t> chunk_ = std::vector<uint8_t>(64 << 10);
};

// Each row is stored as its difference from the one above.
void AddPixels(const cv::Mat& image, std::string& png) {
  constexpr uint8_t kFilterUp = 2;
  constexpr int kBandBytes = 256 << 10;
  const int row_bytes = image.cols * image.elemSize();
  cv::Mat1b band(std::min(kBandBytes / row_bytes + 1, image.rows), 1 + row_bytes);
  cv::Mat above = cv::Mat::zeros(1, image.cols, image.type());
  cv::Mat stored;
  Deflater deflater(png);
  for (int first = 0; first < image.rows; first += band.rows) {
    const int rows = std::min(band.rows, image.rows - first);
    for (int y = 0; y < rows; ++y) {
      StoreRow(image.row(first + y), stored);
      band(y, 0) = kFilterUp;
      std::transform(stored.data, stored.data + row_bytes, above.data, band[y] + 1, std::minus());
      std::swap(stored, above);
    }
    deflater.Add(band.rowRange(0, rows), first + rows == image.rows);
  }
}

}  // namespace

void AddPngChunk(std::string_view type, std::string_view data, std::string& png) {
  png += BigEndian(data.size());
  const size_t start = png.size();
  png.append(type).append(data);
  png += BigEndian(crc32_gzip_refl(0, reinterpret_cast<uint8_t*>(&png[start]), png.size() - start));
}

std::string EncodePng(const cv::Mat& image, const cv::Mat3b& palette) {
  enum Colour : char { kGrey = 0, kRgb = 2, kIndexed = 3 };
  CV_Assert(image.type() == CV_8UC3 || image.type() == CV_8UC1 || image.type() == CV_16UC1);
  const Colour direct = image.channels() == 3 ? kRgb : kGrey;
  const std::string kinds = {static_cast<char>(8 * image.elemSize1()),
                             palette.empty() ? direct : kIndexed, 0, 0, 0};
  std::string png = "\x89PNG\r\n\x1a\n";
  AddPngChunk("IHDR", BigEndian(image.cols) + BigEndian(image.rows) + kinds, png);
  if (!palette.empty()) {
    cv::Mat colours;
    StoreRow(palette, colours);
    AddPngChunk("PLTE", BytesOf(colours.data, 3 * colours.total()), png);
  }
  AddPixels(image, png);
  AddPngChunk("IEND", "", png);
  return png;
}

}  // namespace fathom
