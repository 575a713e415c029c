#include "engine/io/tensors/records.h"

#include <algorithm>
#include <stdexcept>

#include "engine/base/checksums.h"

namespace fathom {

void RecordFile::Read(uint64_t index, void* record) const {
  ByteSource file = source;  // A copy has a buffer of its own.
  for (const auto& [tensor, offset] : fields) {
    const uint64_t bytes = tensor.bytes / count;
    const auto place = [&](uint64_t byte) { return tensor.strides.Locate(index * bytes + byte); };
    const uint64_t first = (tensor.offset + place(0).first) / kPageBytes;
    const uint64_t end = (tensor.offset + place(bytes - 1).first) / kPageBytes + 1;
    const uint64_t start = first * kPageBytes;
    const absl::StatusOr<std::string_view> pages =
        file.Read(start, std::min(end * kPageBytes, file.size()) - start);
    for (uint64_t page = first; page < end; ++page) {
      const auto [before, after] = checksums[page];
      if (!pages.ok() ||
          Crc32c(pages->substr((page - first) * kPageBytes, kPageBytes), before) != after)
        throw std::runtime_error("the model's file was changed or lost after it was loaded");
    }
    for (uint64_t done = 0; done < bytes;) {
      const auto [from, run] = place(done);
      done += pages->copy(static_cast<char*>(record) + offset + done, std::min(run, bytes - done),
                          tensor.offset + from - start);
    }
  }
}

}  // namespace fathom
