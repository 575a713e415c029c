#include "engine/stages/retrieve/index.h"

#include "engine/stages/describe/embedding.h"

namespace fathom {

void Index::Sketch() {
  sketches.assign((members.size() + SketchBlock::kSize - 1) / SketchBlock::kSize, {});
  component_sizes.setZero(kDescriptorCount * kComponents);
  for (int place = 0; place < members.size(); ++place) {
    const RowVector components = Dequantise(entries[members[place]].signature);
    sketches[place / SketchBlock::kSize].Set(place % SketchBlock::kSize, components);
    component_sizes += components.cwiseAbs();
  }
  component_sizes /= members.size();
}

}  // namespace fathom
