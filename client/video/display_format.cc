#include "client/video/display_format.h"

#include <array>

extern "C" {
#include <libavcodec/exif.h>
}

namespace fathom {
namespace {

const AVPacketSideData* SideData(const AVCodecParameters& video, AVPacketSideDataType type) {
  return av_packet_side_data_get(video.coded_side_data, video.nb_coded_side_data, type);
}

void RefuseHdr(const AVCodecParameters& video) {
  std::string_view kind;
  if (SideData(video, AV_PKT_DATA_DOVI_CONF) != nullptr) kind = "Dolby Vision";
  if (video.color_trc == AVCOL_TRC_SMPTE2084) kind = "PQ";
  if (video.color_trc == AVCOL_TRC_ARIB_STD_B67) kind = "HLG";
  if (kind.empty()) return;
  throw std::runtime_error(
      absl::StrCat("the video is HDR (", kind,
                   "), which would lose its look; make it SDR first, as with: ffmpeg -i IN -vf "
                   "scale=out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709:intent="
                   "perceptual,format=yuv420p -crf 16 -c:a copy SDR.mkv"));
}

AVColorSpace MatrixOf(const AVCodecParameters& video) {
  switch (video.color_space) {
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
    case AVCOL_SPC_BT2020_NCL:
      return video.color_space;
    case AVCOL_SPC_UNSPECIFIED:
      return video.width >= 1280 || video.height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
    default:
      return AVCOL_SPC_BT709;
  }
}

}  // namespace

DisplayFormat DisplayFormatOf(AVFormatContext& file, AVStream& video) {
  const AVCodecParameters& stored = *video.codecpar;
  RefuseHdr(stored);
  DisplayFormat display{{stored.width, stored.height},
                        av_guess_sample_aspect_ratio(&file, &video, nullptr),
                        MatrixOf(stored),
                        stored.color_primaries,
                        stored.color_trc};
  if (display.pixel_aspect.num <= 0) display.pixel_aspect = {1, 1};

  // The filters are indexed by EXIF orientation. Index 0 is for a matrix that matches no
  // orientation.
  constexpr auto kTurns = std::to_array<std::string_view>(
      {"", "", "hflip,", "hflip,vflip,", "vflip,", "transpose=cclock_flip,", "transpose=clock,",
       "transpose=clock_flip,", "transpose=cclock,"});
  const AVPacketSideData* matrix = SideData(stored, AV_PKT_DATA_DISPLAYMATRIX);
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
  display.to_upright_rgb =
      absl::StrCat(interlaced ? "bwdif=mode=send_frame:deint=interlaced," : "",
                   kTurns.at(orientation), "scale=", display.size.width, ":", display.size.height,
                   ":flags=bilinear+accurate_rnd+full_chroma_int,format=gbrp");
  return display;
}

}  // namespace fathom
