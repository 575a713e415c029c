#include "client/cli/scale_tally.h"

#include <absl/strings/str_cat.h>

namespace fathom {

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
    absl::StrAppend(&text, "\n  ", count, " because ", reason);
  return text;
}

}  // namespace fathom
