// Networks of random weights, so that tests need no download.
#pragma once

#include <map>
#include <string>

#include "engine/simd/matrix.h"

namespace fathom {

// By their names in a model.safetensors.
using Tensors = std::map<std::string, Matrix>;

Tensors RandomDinov2(int width = 192, int blocks = 4);
// The encoder is RandomDinov2(192, blocks), and the head is as narrow as Fathom allows.
Tensors RandomDepthAnything(int blocks = 4);
std::string AsSafetensors(const Tensors& tensors);

}  // namespace fathom
