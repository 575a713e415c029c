#pragma once

#include <optional>

#include "engine/judge/trace.h"
#include "engine/judge/verdict.h"
#include "engine/model/model.h"

namespace fathom {

// The query's focal length over that of its neighbours, where both are known.
std::optional<float> ZoomOf(const Model& model, const Lens& lens,
                            std::span<const Neighbour> neighbours);

// Whether enough of the image rests on recorded views to say that it shows their place.
bool IsKnownPlace(const Prior& prior);

Verdict JudgeScale(const Model& model, Method method, const Lens& lens, bool same_camera,
                   const Trace& trace);

}  // namespace fathom
