#include "client/video/display_format.h"

#include <array>

#include "engine/stereo/stereo.h"

extern "C" {
#include <libavcodec/exif.h>
#include <libavutil/dovi_meta.h>
}

namespace fathom {
namespace {

// Phones record profile 8, whose base layer is plain HLG. That of profile 5 has no meaning alone.
void RefuseBareDolbyVision(const AVCodecParameters& video) {
  const AVPacketSideData* record = SideDataOf(video, AV_PKT_DATA_DOVI_CONF);
  if (record == nullptr || reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(record->data)
                                   ->dv_bl_signal_compatibility_id != 0)
    return;
  throw std::runtime_error(
      "it is Dolby Vision with no HDR10, HLG or SDR layer; export it as one of those");
}

AVColorSpace MatrixOf(const AVCodecParameters& video) {
  switch (video.color_space) {
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
    case AVCOL_SPC_BT2020_NCL:
      return video.color_space;
    case AVCOL_SPC_UNSPECIFIED:
      if (IsHdr(video.color_trc)) return AVCOL_SPC_BT2020_NCL;
      return video.width >= 1280 || video.height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
    default:
      return AVCOL_SPC_BT709;
  }
}

}  // namespace

DisplayFormat DisplayFormatOf(AVFormatContext& file, AVStream& video) {
  const AVCodecParameters& stored = *video.codecpar;
  RefuseBareDolbyVision(stored);
  DisplayFormat display{{stored.width, stored.height},
                        av_guess_sample_aspect_ratio(&file, &video, nullptr),
                        MatrixOf(stored),
                        stored.color_primaries,
                        stored.color_trc};
  if (display.hdr() && display.primaries == AVCOL_PRI_UNSPECIFIED)
    display.primaries = AVCOL_PRI_BT2020;
  if (display.pixel_aspect.num <= 0) display.pixel_aspect = {1, 1};

  // The filters are indexed by EXIF orientation. Index 0 is for a matrix that matches no
  // orientation.
  constexpr auto kTurns = std::to_array<std::string_view>(
      {"", "", "hflip,", "hflip,vflip,", "vflip,", "transpose=cclock_flip,", "transpose=clock,",
       "transpose=clock_flip,", "transpose=cclock,"});
  const AVPacketSideData* matrix = SideDataOf(stored, AV_PKT_DATA_DISPLAYMATRIX);
  const int orientation =
      matrix != nullptr
          ? av_exif_matrix_to_orientation(reinterpret_cast<const int32_t*>(matrix->data))
          : 1;
  if (orientation >= 5) {
    std::swap(display.size.width, display.size.height);
    display.pixel_aspect = av_inv_q(display.pixel_aspect);
  }
  // The default flags would darken the picture by a level or two.
  const bool interlaced = stored.field_order > AV_FIELD_PROGRESSIVE;
  display.to_upright_rgb = absl::StrCat(
      interlaced ? "bwdif=mode=send_frame:deint=interlaced," : "", kTurns.at(orientation),
      "scale=", display.size.width, ":", display.size.height,
      ":flags=bilinear+accurate_rnd+full_chroma_int,format=gbrp", display.hdr() ? "10" : "");
  return display;
}

DisplayFormat DisplayFormat::AsSdr() const {
  if (!hdr()) return *this;
  return {size, pixel_aspect, AVCOL_SPC_BT709, AVCOL_PRI_BT709, AVCOL_TRC_BT709};
}

ToneMapper::ToneMapper(const DisplayFormat& display) {
  if (!display.hdr()) return;
  // One curve for the whole film can't flicker. Its peak is 1000 cd/m2, as for most HDR video.
  const cv::Mat peak(1, 1, CV_16UC3,
                     cv::Scalar::all(display.transfer == AVCOL_TRC_SMPTE2084 ? 769 : 1023));
  convert_ = OrThrow(ConverterToSrgb(
      {.primaries = display.primaries, .transfer = display.transfer, .bits = kHdrBits}, peak));
}

cv::Mat3b ToneMapper::operator()(const cv::Mat& picture) const {
  if (picture.depth() == CV_8U) return picture;
  const cv::Mat3b srgb(picture.size());
  convert_(picture, srgb);
  return srgb;
}

}  // namespace fathom
