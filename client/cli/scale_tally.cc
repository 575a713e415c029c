#include "client/cli/scale_tally.h"

#include <absl/strings/str_cat.h>
#include <nlohmann/json.hpp>

#include "common/printable.h"

namespace fathom {

void ScaleTally::Add(const v1::EstimateDepthResponse& reply) {
  const std::scoped_lock lock(mutex_);
  ++total_;
  ++by_code_[ScaleCode(reply)];
  const v1::EvidenceReport& report = reply.evidence();
  used_ += report.depths_used() + report.lengths_used();
  dropped_ += report.depths_dropped() + report.lengths_dropped();
  if (reply.scale() != v1::SCALE_METRIC) {
    ++relative_;
    ++by_reason_["because " + reply.scale_explanation()];
  } else if (reply.has_evidence()) {
    ++by_reason_["metric because " + reply.scale_explanation()];
  }
}

std::string ScaleTally::Summary() const {
  std::string text = absl::StrCat(total_ - relative_, " metric, ", relative_, " relative");
  if (relative_ > 0)
    text += " (near and far are a best guess, and the metres are not to be trusted)";
  for (const auto& [reason, count] : by_reason_)
    absl::StrAppend(&text, "\n  ", count, " ", Printable(reason));
  if (used_ + dropped_ > 0)
    absl::StrAppend(&text, "\nMeasurements: ", used_, " used, ", dropped_, " dropped");
  return text;
}

nlohmann::ordered_json ScaleTally::EvidenceJson() const {
  return {{"used", used_}, {"dropped", dropped_}, {"scale_codes", by_code_}};
}

}  // namespace fathom
