#include "engine/io/bag/mcap.h"

#include <map>
#include <memory>
#include <sstream>

#include <isa-l/crc.h>
#include <lz4frame.h>
#include <zstd.h>

#include "engine/io/bag/cursor.h"

namespace fathom {
namespace {

constexpr std::string_view kMcapMagic = "\x89MCAP0\r\n";
constexpr uint64_t kRecordHeaderBytes = 9;  // An opcode and a 64-bit length.
constexpr uint64_t kPeekBytes = 1024;

enum Opcode : uint8_t {
  kFooter = 2,
  kSchema = 3,
  kChannel = 4,
  kMessage = 5,
  kChunk = 6,
  kDataEnd = 15
};

// A fault that no later part of the file can mend, unlike damage to one record.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Returns fewer bytes at the end of the file.
std::string ReadAt(std::istream& file, uint64_t offset, uint64_t count) {
  std::string bytes(count, '\0');
  file.clear();
  bytes.resize(file.seekg(offset).read(bytes.data(), count).gcount());
  return bytes;
}

struct Chunk {
  uint64_t plain_bytes;
  uint32_t crc;  // This is 0 if the writer computed none.
  std::string compression;
  uint64_t stored_bytes;
  uint64_t offset;  // Where the stored records begin in the file.
};

// `offset` is that of the record's content.
Chunk ReadChunkHeader(std::istream& file, uint64_t offset) {
  const std::string start = ReadAt(file, offset, kPeekBytes);
  Cursor fields(start);
  fields.Take(2 * sizeof(uint64_t));  // The times of the first and the last message.
  return {fields.Read<uint64_t>(), fields.Read<uint32_t>(), std::string(fields.Counted()),
          fields.Read<uint64_t>(), offset + fields.position()};
}

bool DecompressLz4(std::string_view stored, std::string& plain) {
  LZ4F_dctx* created = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&created, LZ4F_VERSION))) throw std::bad_alloc();
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context(
      created, LZ4F_freeDecompressionContext);
  size_t written = plain.size();
  size_t read = stored.size();
  return LZ4F_decompress(created, plain.data(), &written, stored.data(), &read, nullptr) == 0 &&
         written == plain.size();
}

std::string Decompress(std::istream& file, const Chunk& chunk, uint64_t max_bytes) {
  if (chunk.compression != "zstd" && chunk.compression != "lz4")
    throw Unsupported("its chunks are compressed with '" + chunk.compression +
                      "', not zstd or lz4");
  if (std::max(chunk.plain_bytes, chunk.stored_bytes) > max_bytes)
    throw Unsupported(absl::StrCat("it has a chunk of over ", max_bytes >> 20, " MiB"));
  const std::string stored = ReadAt(file, chunk.offset, chunk.stored_bytes);
  std::string plain(chunk.plain_bytes, '\0');
  const bool whole = chunk.compression == "lz4"
                         ? DecompressLz4(stored, plain)
                         : ZSTD_decompress(plain.data(), plain.size(), stored.data(),
                                           stored.size()) == plain.size();
  if (!whole || (chunk.crc != 0 &&
                 chunk.crc != crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(plain.data()),
                                              plain.size())))
    throw std::runtime_error("its chunk is damaged");
  return plain;
}

struct Record {
  uint8_t opcode;
  uint64_t offset;  // Where the content begins.
  uint64_t bytes;
  std::string_view start;
};

// Calls `take` for each record that lies wholly between two offsets, until it returns false.
// Returns whether the records reached `end`, or `take` stopped them.
bool EachRecord(std::istream& file, uint64_t offset, uint64_t end,
                absl::FunctionRef<bool(const Record&)> take) {
  while (end - offset >= kRecordHeaderBytes) {
    const std::string start = ReadAt(file, offset, kPeekBytes);
    Cursor fields(start);
    const auto opcode = fields.Read<uint8_t>();
    const auto bytes = fields.Read<uint64_t>();
    offset += kRecordHeaderBytes;
    // No record has the opcode 0, but a file that was never finished may end in zeros.
    if (opcode == 0 || bytes > end - offset) return false;
    if (!take({opcode, offset, bytes, fields.rest().substr(0, bytes)})) return true;
    offset += bytes;
  }
  return offset == end;
}

class Scanner {
 public:
  Scanner(std::istream& file, absl::FunctionRef<void(const McapMessage&)> visit,
          uint64_t max_chunk_bytes)
      : file_(file), visit_(visit), max_chunk_bytes_(max_chunk_bytes) {}

  McapDamage Scan() {
    if (ReadAt(file_, 0, kMcapMagic.size()) != kMcapMagic) throw Unsupported("not an MCAP file");
    McapDamage damage{.truncated = true};
    const uint64_t end = file_.seekg(0, std::ios::end).tellg();
    EachRecord(file_, kMcapMagic.size(), end, [&](const Record& record) {
      damage.truncated = record.opcode != kDataEnd && record.opcode != kFooter;
      try {
        record.opcode == kChunk ? TakeChunk(record) : Take(record, 0);
      } catch (const Unsupported&) {
        throw;
      } catch (const std::runtime_error&) {
        ++damage.skipped_records;
      }
      return damage.truncated;
    });
    return damage;
  }

 private:
  void TakeChunk(const Record& record) {
    const Chunk chunk = ReadChunkHeader(file_, record.offset);
    const uint64_t end = record.offset + record.bytes;
    const auto take_all = [&](std::istream& records, uint64_t first, uint64_t count, uint64_t of) {
      return EachRecord(records, first, first + count, [&](const Record& inner) {
        Take(inner, of);
        return true;
      });
    };
    bool whole = chunk.offset <= end && chunk.stored_bytes <= end - chunk.offset;
    if (whole && chunk.compression.empty()) {
      // Only the start of each message is read, which passes over nearly all of a file of images.
      whole = take_all(file_, chunk.offset, chunk.stored_bytes, 0);
    } else if (whole) {
      std::istringstream records(Decompress(file_, chunk, max_chunk_bytes_));
      whole = take_all(records, 0, chunk.plain_bytes, record.offset);
    }
    if (!whole) throw std::runtime_error("its chunk is damaged");
  }

  void Take(const Record& record, uint64_t chunk) {
    if (record.opcode < kSchema || record.opcode > kMessage) return;
    Cursor fields(record.start);
    const auto id = fields.Read<uint16_t>();
    if (record.opcode == kSchema) {
      schemas_[id] = fields.Counted();
    } else if (record.opcode == kChannel) {
      const std::string& schema = schemas_[fields.Read<uint16_t>()];
      channels_[id] = {std::string(fields.Counted()), schema};
    } else if (const auto channel = channels_.find(id); channel != channels_.end()) {
      fields.Read<uint32_t>();  // The sequence number.
      const auto logged = fields.Read<uint64_t>();
      fields.Read<uint64_t>();  // The time of publishing.
      const McapLocation location{chunk, record.offset + fields.position(),
                                  record.bytes - fields.position()};
      visit_({channel->second.topic, channel->second.schema, logged, location, fields.rest()});
    }
  }

  struct Channel {
    std::string topic;
    std::string schema;
  };

  std::istream& file_;
  absl::FunctionRef<void(const McapMessage&)> visit_;
  uint64_t max_chunk_bytes_;
  std::map<uint16_t, std::string> schemas_;
  std::map<uint16_t, Channel> channels_;
};

}  // namespace

absl::StatusOr<McapDamage> ScanMcap(std::istream& file,
                                    absl::FunctionRef<void(const McapMessage&)> visit,
                                    uint64_t max_chunk_bytes) {
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<McapDamage> {
    return Scanner(file, visit, max_chunk_bytes).Scan();
  });
}

absl::StatusOr<std::string> ReadMcapMessage(std::istream& file, const McapLocation& location) {
  RETURN_IF_ERROR(CheckRange("a message's size", location.bytes, 0, kMaxMcapRecordBytes));
  return CatchAs(absl::StatusCode::kInvalidArgument, [&]() -> absl::StatusOr<std::string> {
    if (location.chunk == 0) return ReadAt(file, location.offset, location.bytes);
    return Decompress(file, ReadChunkHeader(file, location.chunk), kMaxMcapRecordBytes)
        .substr(location.offset, location.bytes);
  });
}

}  // namespace fathom
