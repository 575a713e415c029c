#include "engine/base/embed.h"
#include "engine/stages/changes/detector.h"

// NOLINTNEXTLINE(modernize-avoid-c-arrays,readability-identifier-naming)
FATHOM_EMBED(fathom_change_detector, FATHOM_CHANGE_DETECTOR);

namespace fathom {

const ChangeDetector& BuiltInChangeDetector() {
  static const ChangeDetector kDetector =
      ParseChangeDetector({fathom_change_detector_begin, fathom_change_detector_end}).value();
  return kDetector;
}

}  // namespace fathom
