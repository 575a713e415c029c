// Reads messages from MCAP files (https://mcap.dev/spec), the container of ROS 2's bags. The reader
// is our own because conda-forge has no MCAP library. It uses no index, so it also reads a file
// whose recorder was killed.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "engine/base/status.h"

namespace fathom {

inline constexpr uint64_t kMaxMcapRecordBytes = 512 << 20;

struct McapLocation {
  uint64_t chunk = 0;   // The file offset of the compressed chunk that holds the message, or 0.
  uint64_t offset = 0;  // The offset in that chunk's records, or else in the file.
  uint64_t bytes = 0;
};

// The views last only for the call that receives the message.
struct McapMessage {
  std::string_view topic;
  std::string_view schema;
  uint64_t log_nanoseconds = 0;
  McapLocation location;
  std::string_view start;  // Up to about a kilobyte of the message.
};

struct McapDamage {
  bool truncated = false;
  int skipped_records = 0;  // A chunk counts as one record.
};

// Calls `visit` for each message in the order of the file, holding at most one chunk in memory.
absl::StatusOr<McapDamage> ScanMcap(std::istream& file,
                                    absl::FunctionRef<void(const McapMessage&)> visit,
                                    uint64_t max_chunk_bytes = kMaxMcapRecordBytes);

absl::StatusOr<std::string> ReadMcapMessage(std::istream& file, const McapLocation& location);

}  // namespace fathom
