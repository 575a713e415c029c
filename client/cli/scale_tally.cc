#include "client/cli/scale_tally.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "common/printable.h"

namespace fathom {

std::string ScaleCode(const v1::EstimateDepthResponse& reply) {
  // A newer server may give a reason that this release has no name for.
  const v1::ScaleReason reason = v1::ScaleReason_IsValid(reply.scale_reason())
                                     ? reply.scale_reason()
                                     : v1::SCALE_REASON_UNSPECIFIED;
  return absl::AsciiStrToLower(absl::StripPrefix(v1::ScaleReason_Name(reason), "SCALE_REASON_"));
}

void ScaleTally::Add(const v1::EstimateDepthResponse& reply) {
  const std::scoped_lock lock(mutex_);
  ++total_;
  if (reply.scale() == v1::SCALE_METRIC) return;
  ++relative_;
  ++by_reason_[reply.scale_explanation()];
}

std::string ScaleTally::Summary() const {
  std::string text = absl::StrCat(total_ - relative_, " metric, ", relative_, " relative");
  if (relative_ > 0)
    text += " (near and far are a best guess, and the metres are not to be trusted)";
  for (const auto& [reason, count] : by_reason_)
    absl::StrAppend(&text, "\n  ", count, " because ", Printable(reason));
  return text;
}

}  // namespace fathom
