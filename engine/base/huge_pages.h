// Fresh memory costs a page fault for every 4 KiB, which for a model or a large image takes longer
// than filling it. Most Linux systems hand out 2 MiB at a time, but only on request.
#pragma once

#include <cstddef>

namespace fathom {

// For memory that is not yet written, and soon all will be. Small blocks are left alone.
void AskForHugePages(void* memory, size_t bytes);

// resize() for a string or a vector.
template <class Container>
void ResizeOnHugePages(Container& container, size_t size) {
  container.reserve(size);
  AskForHugePages(container.data(), size * sizeof(*container.data()));
  container.resize(size);
}

// For every cv::Mat of this process. Call it before any thread starts.
void PutImagesOnHugePages();

}  // namespace fathom
