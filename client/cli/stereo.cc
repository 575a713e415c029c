#include <unistd.h>

#include <algorithm>
#include <iostream>

#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "common/printable.h"
#include "common/reply_summary.h"
#include "engine/io/formats/encode.h"
#include "engine/io/image/image.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

constexpr auto kPictureTypes =
    std::to_array<std::string_view>({".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp"});
constexpr auto kVideoTypes = std::to_array<std::string_view>({".mp4", ".m4v", ".mov", ".mkv"});

}  // namespace

bool StereoFlags::IsVideo() const { return std::ranges::count(kVideoTypes, Extension(out)) > 0; }

absl::Status StereoFlags::Check() const {
  if (!IsVideo() && std::ranges::count(kPictureTypes, Extension(out)) == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("--out must end in one of ", absl::StrJoin(kPictureTypes, " "),
                     " for a photograph, or ", absl::StrJoin(kVideoTypes, " "), " for a video"));
  }
  if (access(input.c_str(), R_OK) != 0) return SystemError(input);
  if (fs::is_directory(input))
    return absl::InvalidArgumentError(input.string() + " is a folder; give one file");
  if (end_seconds <= start_seconds)
    return absl::InvalidArgumentError("--end must be after --start");
  return absl::OkStatus();
}

v1::EstimateDepthRequest StereoRequest(const Context& context) {
  v1::EstimateDepthRequest request = context.request;
  request.set_full_size(true);
  request.mutable_stereo()->set_encoding(v1::PICTURE_ENCODING_BGR);
  return request;
}

Layout LayoutOf(const Context& context) {
  return kApiLayouts.FromProto(context.request.stereo().layout()).value_or(Layout::kSbs);
}

void PrintStereo(const Context& context, const StereoFlags& flags,
                 const v1::EstimateDepthResponse& first, int64_t frames) {
  const std::string_view layout = kLayoutNames[static_cast<int>(LayoutOf(context))];
  if (context.json) {
    nlohmann::ordered_json line = {{"image", flags.input.string()}};
    line.update(Summarise(first));
    line.update({{"file", flags.out.string()}, {"layout", layout}, {"frames", frames}});
    PrintJson(line);
  } else {
    std::cout << "Wrote " << Printable(flags.out.string()) << ": " << first.stereo().width() << "x"
              << first.stereo().height() << ", " << layout
              << (flags.IsVideo() ? absl::StrCat(", ", frames, " frames") : "") << ", by "
              << Name(first.method()) << "\n";
  }
}

absl::Status RunStereoPhoto(const Context& context, const StereoFlags& flags) {
  v1::EstimateDepthRequest request = StereoRequest(context);
  const std::string subject =
      HasImageExtension(flags.input)
          ? flags.input.string()
          : flags.input.string() + " (for a video, --out must end in .mp4 or .mkv)";
  ASSIGN_OR_RETURN(*request.mutable_image(), ReadFile(flags.input));
  ASSIGN_OR_RETURN(const v1::EstimateDepthResponse reply,
                   About(subject, context.client.Estimate(request)));
  ASSIGN_OR_RETURN(const cv::Mat3b picture, PixelsOf(reply.stereo()));
  ASSIGN_OR_RETURN(const std::string file, EncodeStereo(Extension(flags.out), picture));
  RETURN_IF_ERROR(context.outputs.Write(flags.out, file));
  PrintStereo(context, flags, reply, 1);
  return absl::OkStatus();
}

}  // namespace fathom
