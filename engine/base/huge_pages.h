// Asks the kernel to back large buffers with huge pages. A full-size map is written only once or
// twice, so faulting in its pages one by one would take longer than filling them.
#pragma once

#include <cstddef>
#include <string>

namespace fathom {

// Does so for every later cv::Mat of this process.
void UseHugePagesForImages();

// Replaces `buffer` with `bytes` zeros.
void AssignZeros(size_t bytes, std::string& buffer);

}  // namespace fathom
