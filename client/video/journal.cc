#include "client/video/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <absl/strings/match.h>

#include "engine/base/checksums.h"

namespace fathom {
namespace {

constexpr uint32_t kJournalMagic = 0x6a72'6e6c;

struct JournalHeader {
  uint32_t magic = kJournalMagic;
  uint32_t settings = 0;
  std::array<char, 64> partial{};
};

// The packet's data follows.
struct PacketRecord {
  int64_t pts;
  int64_t dts;
  int64_t duration;
  int32_t flags;
  int32_t size;
  int64_t crc32c;

  int64_t Checksum(const uint8_t* data) const {
    const std::string_view fields(reinterpret_cast<const char*>(this),
                                  offsetof(PacketRecord, crc32c));
    return Crc32c({reinterpret_cast<const char*>(data), static_cast<size_t>(size)}, Crc32c(fields));
  }
};

// The film's own name may be too long to add to.
fs::path JournalPath(const fs::path& film) {
  return film.parent_path() / absl::StrCat(".fathom-resume-", Crc32c(film.filename().native()));
}

}  // namespace

Journal::Journal(const fs::path& film, uint32_t settings, const fs::path& partial)
    : path_(JournalPath(film)),
      file_(fdopen(open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666), "r+"),
            std::fclose) {
  Require(file_ != nullptr);
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw std::runtime_error("another run is writing " + film.string());
  JournalHeader header;
  const bool ours =
      std::fread(&header, sizeof(header), 1, file_.get()) == 1 && header.magic == kJournalMagic;
  header.partial.back() = '\0';
  const std::string_view abandoned = header.partial.data();
  if (ours && abandoned.starts_with(".partial-") && !absl::StrContains(abandoned, '/'))
    unlink((film.parent_path() / abandoned).c_str());
  if (!ours || header.settings != settings) {
    Discard();
    Require(ftruncate(fileno(file_.get()), 0) == 0);
  }
  header = {.settings = settings};
  partial.filename().native().copy(header.partial.data(), header.partial.size() - 1);
  Require(std::fseek(file_.get(), 0, SEEK_SET) == 0 &&
          std::fwrite(&header, sizeof(header), 1, file_.get()) == 1 &&
          std::fflush(file_.get()) == 0);
}

Journal::~Journal() {
  if (useless_) unlink(path_.c_str());
}

void Journal::Require(bool done) const {
  if (!done) Check(SystemError(path_));
}

Owned<AVPacket> Journal::Read() {
  constexpr int kMaxPacketBytes = 1 << 28;
  PacketRecord record{};
  if (std::fread(&record, sizeof(record), 1, file_.get()) != 1 || record.size <= 0 ||
      record.size > kMaxPacketBytes)
    return nullptr;
  Owned<AVPacket> packet = Own(av_packet_alloc());
  Check(av_new_packet(packet.get(), record.size), "resuming");
  if (std::fread(packet->data, record.size, 1, file_.get()) != 1 ||
      record.Checksum(packet->data) != record.crc32c)
    return nullptr;
  packet->pts = record.pts;
  packet->dts = record.dts;
  packet->duration = record.duration;
  packet->flags = record.flags;
  return packet;
}

std::optional<int64_t> Journal::Replay(const std::function<void(AVPacket&)>& take) {
  std::optional<int64_t> resume_at;
  int64_t kept_bytes = sizeof(JournalHeader);
  std::vector<Owned<AVPacket>> group;
  while (Owned<AVPacket> packet = Read()) {
    if ((packet->flags & AV_PKT_FLAG_KEY) != 0 && !group.empty()) {
      for (const Owned<AVPacket>& whole : std::exchange(group, {})) {
        kept_bytes += sizeof(PacketRecord) + whole->size;
        take(*whole);
      }
      resume_at = packet->pts;
    }
    group.push_back(std::move(packet));
  }
  has_packets_ = resume_at.has_value();
  if (!has_packets_) Discard();
  Require(std::fseek(file_.get(), kept_bytes, SEEK_SET) == 0 &&
          ftruncate(fileno(file_.get()), kept_bytes) == 0);
  return resume_at;
}

void Journal::Append(const AVPacket& packet) {
  PacketRecord record{packet.pts, packet.dts, packet.duration, packet.flags, packet.size, 0};
  record.crc32c = record.Checksum(packet.data);
  Require(std::fwrite(&record, sizeof(record), 1, file_.get()) == 1 &&
          std::fwrite(packet.data, packet.size, 1, file_.get()) == 1 &&
          std::fflush(file_.get()) == 0);
  if (std::exchange(has_packets_, true) && (packet.flags & AV_PKT_FLAG_KEY) != 0) useless_.reset();
}

}  // namespace fathom
