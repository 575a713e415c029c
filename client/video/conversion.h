#pragma once

#include "client/cli/context.h"

namespace fathom {

// Writes a video in stereo, or as grey depth. It throws on any failure.
FilmReport ConvertFilm(const Context& context, const Film& film);

}  // namespace fathom
