#include "common/reply_summary.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>

#include "proto/conversions.h"

namespace fathom {
namespace {

using Json = nlohmann::ordered_json;

Json ToJson(const v1::EvidenceReport& report) {
  return {{"depths_used", report.depths_used()},   {"depths_dropped", report.depths_dropped()},
          {"lengths_used", report.lengths_used()}, {"lengths_dropped", report.lengths_dropped()},
          {"ground_used", report.ground_used()},   {"carried", report.carried()}};
}

Json ToJson(const v1::Camera& camera) {
  Json json = {{"fx", camera.fx()}, {"fy", camera.fy()}, {"cx", camera.cx()}, {"cy", camera.cy()}};
  if (camera.distortion().empty()) return json;
  json["fisheye"] = camera.lens_model() == v1::LENS_MODEL_FISHEYE;
  json["distortion"] = std::vector(camera.distortion().begin(), camera.distortion().end());
  return json;
}

}  // namespace

std::string ScaleCode(const v1::EstimateDepthResponse& reply) {
  // A newer server may give a reason that this release has no name for.
  const v1::ScaleReason reason = v1::ScaleReason_IsValid(reply.scale_reason())
                                     ? reply.scale_reason()
                                     : v1::SCALE_REASON_UNSPECIFIED;
  return absl::AsciiStrToLower(absl::StripPrefix(v1::ScaleReason_Name(reason), "SCALE_REASON_"));
}

Json Summarise(const v1::EstimateDepthResponse& reply) {
  const v1::Window& content = reply.content();
  const bool stereo = reply.has_stereo();
  Json json = {{"method", Name(reply.method())},
               {"quality", Name(reply.quality())},
               {"model_version", reply.model_version()},
               {"scale", ScaleName(reply)},
               {"scale_code", ScaleCode(reply)},
               {"scale_reason", reply.scale_explanation()},
               {"width", stereo ? reply.stereo().width() : reply.depth().width()},
               {"height", stereo ? reply.stereo().height() : reply.depth().height()},
               {"image_width", reply.image_width()},
               {"image_height", reply.image_height()},
               {"content",
                {{"x", content.x()},
                 {"y", content.y()},
                 {"width", content.width()},
                 {"height", content.height()}}},
               {"registered_views", reply.registered_views()},
               {"changed_share", reply.changed_share()},
               {"first_frame_only", reply.first_frame_only()}};
  if (reply.has_camera()) json["camera"] = ToJson(reply.camera());
  if (reply.has_evidence()) json["evidence"] = ToJson(reply.evidence());
  return json;
}

Json Summarise(const v1::GetModelInfoResponse& info) {
  std::vector<std::string_view> methods;
  for (const int method : info.methods()) methods.push_back(Name(static_cast<v1::Method>(method)));
  return {{"model_version", info.model_version()},
          {"methods", methods},
          {"manifest", Json::parse(info.manifest_json())}};
}

}  // namespace fathom
