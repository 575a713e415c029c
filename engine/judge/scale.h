#pragma once

#include <optional>

#include "engine/judge/trace.h"
#include "engine/judge/verdict.h"
#include "engine/model/model.h"

namespace fathom {

// Whether the two could be whole frames of one camera, which may be turned on its side.
bool SameShape(const Lens& a, const Lens& b);

// The query's focal length over that of its neighbours, where both are known.
std::optional<float> ZoomOf(const Model& model, const Lens& lens,
                            std::span<const Neighbour> neighbours);

// Whether enough of the image rests on recorded views to say that it shows their place.
bool IsKnownPlace(const Prior& prior);

Verdict JudgeScale(const Model& model, Method method, const Lens& lens, bool same_camera,
                   const Trace& trace);

}  // namespace fathom
