// libFuzzer's entry, for the target that $FATHOM_FUZZ names.
#include <algorithm>

#include <opencv2/core/utils/logger.hpp>

#include "engine/base/environment.h"
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const auto kTarget = [] {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    return std::ranges::find(fathom::FuzzTargets(), fathom::Environment("FATHOM_FUZZ").value_or(""),
                             &fathom::FuzzTarget::name);
  }();
  if (kTarget == fathom::FuzzTargets().end()) std::abort();
  kTarget->parse({data, size});
  return 0;
}
