#include "trainer/check/contact_sheet.h"

#include <absl/strings/str_format.h>
#include <opencv2/imgproc.hpp>

#include "engine/io/formats/preview.h"

namespace fathom {
namespace {

constexpr int kTileWidth = 400;
constexpr int kPictureHeight = 300;
constexpr int kCaptionHeight = 24;
constexpr int kTileMargin = 4;
constexpr int kSheetColumns = 4;

}  // namespace

cv::Mat3b DrawDepthOverImage(const Pair& pair, const std::string& name) {
  const cv::Mat3b& pixels = pair.frame.image.pixels;
  const double scale = std::min(1.0 * kTileWidth / pixels.cols, 1.0 * kPictureHeight / pixels.rows);
  const cv::Size size(std::max(cvRound(scale * pixels.cols), 1),
                      std::max(cvRound(scale * pixels.rows), 1));
  cv::Mat picture;
  cv::resize(pixels, picture, size, 0, 0, cv::INTER_AREA);
  cv::Mat1f depth_m;
  cv::resize(pair.depth_m, depth_m, size, 0, 0, cv::INTER_NEAREST_EXACT);
  const ViewRange range = RangeOf(pair.depth_m);
  cv::Mat blended;
  cv::addWeighted(picture, 0.55, Colourise(depth_m, range), 0.45, 0, blended);
  blended.copyTo(picture, depth_m > 0);

  cv::Mat3b tile = cv::Mat3b::zeros(kPictureHeight + kCaptionHeight, kTileWidth);
  picture.copyTo(tile({{(kTileWidth - size.width) / 2, kPictureHeight - size.height}, size}));
  constexpr size_t kMaxNameLength = 28;
  const std::string caption = absl::StrFormat(
      "%s  %.2f-%.2f m", name.substr(name.size() - std::min(name.size(), kMaxNameLength)),
      range.near_m, range.far_m);
  cv::putText(tile, caption, {kTileMargin, tile.rows - 7}, cv::FONT_HERSHEY_SIMPLEX, 0.45,
              cv::Scalar::all(255), 1, cv::LINE_AA);
  return tile;
}

cv::Mat3b ContactSheet(std::span<const cv::Mat3b> tiles) {
  const int count = tiles.size();
  const int columns = std::min(count, kSheetColumns);
  const cv::Size cell = tiles[0].size() + cv::Size(kTileMargin, kTileMargin);
  cv::Mat3b sheet =
      cv::Mat3b::zeros((count + columns - 1) / columns * cell.height, columns * cell.width);
  for (int i = 0; i < count; ++i)
    tiles[i].copyTo(
        sheet({{i % columns * cell.width, i / columns * cell.height}, tiles[i].size()}));
  return sheet;
}

}  // namespace fathom
