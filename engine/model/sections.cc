#include "engine/model/sections.h"
#include "engine/base/checksums.h"

#include <algorithm>
#include <string>
#include <utility>

namespace fathom {
namespace {

using Halves = Eigen::ArrayX<Eigen::half>;

decltype(SectionHeader::name) PaddedName(std::string_view name) {
  decltype(SectionHeader::name) padded{};
  name.copy(padded.data(), padded.size());
  return padded;
}

}  // namespace

SectionWriter::SectionWriter(fs::path path, std::string_view magic, uint32_t version,
                             Precision precision)
    : path_(std::move(path)), precision_(precision), file_(path_, std::ios::binary) {
  Append(magic.data(), magic.size());
  Append(&version, sizeof(version));
}

void SectionWriter::Write(std::string_view name, uint64_t rows, uint64_t row_bytes,
                          const void* data, Precision precision) {
  const SectionHeader header{PaddedName(name), precision, rows, row_bytes};
  Append(&header, sizeof(header));
  Append(data, rows * row_bytes);
}

void SectionWriter::WriteHalves(std::string_view name, uint64_t rows, uint64_t columns,
                                const float* values) {
  const Halves halves =
      Eigen::Map<const Eigen::ArrayXf>(values, rows * columns).cast<Eigen::half>();
  Write(name, rows, columns * sizeof(Eigen::half), halves.data(), Precision::kHalf);
}

void SectionWriter::Append(const void* data, uint64_t bytes) {
  const std::string_view view(static_cast<const char*>(data), bytes);
  file_ << view;
  checksum_ = Crc32c(view, checksum_);
  bytes_ += bytes;
}

absl::StatusOr<uint32_t> SectionWriter::Finish() {
  file_.close();
  if (!file_) return SystemError(path_);
  return checksum_;
}

SectionReader::SectionReader(std::istream& file, uint64_t bytes, std::string_view magic,
                             uint32_t version)
    : file_(file), left_(bytes) {
  std::string found_magic(magic.size(), '\0');
  uint32_t found_version = 0;
  Take(found_magic.data(), found_magic.size());
  Take(&found_version, sizeof(found_version));
  Require(found_magic == magic && found_version == version, "header");
}

SectionHeader SectionReader::Open(std::string_view name, uint64_t value_bytes, bool floats) {
  SectionHeader header{};
  Take(&header, sizeof(header));
  const bool halves = floats && header.precision == Precision::kHalf;
  Require(halves || header.precision == Precision::kSingle, name);
  if (halves) value_bytes = sizeof(Eigen::half);
  Require(header.name == PaddedName(name) && header.row_bytes % value_bytes == 0 &&
              header.row_bytes < (uint64_t{1} << 31) &&
              header.rows <= left_ / std::max<uint64_t>(header.row_bytes, 1),
          name);
  return header;
}

bool SectionReader::Require(bool condition, std::string_view name) {
  if (!condition) status_.Update(absl::DataLossError(absl::StrCat("damaged section: ", name)));
  return status_.ok();
}

void SectionReader::Take(void* data, uint64_t bytes) {
  // In pieces, so that the checksum reads from the cache.
  constexpr uint64_t kPiece = 256 << 10;
  for (uint64_t done = 0; done < bytes && status_.ok(); done += kPiece) {
    char* piece = static_cast<char*>(data) + done;
    const uint64_t size = std::min(kPiece, bytes - done);
    if (!Require(size <= left_ && file_.read(piece, size), "the file ends early")) return;
    checksum_ = Crc32c({piece, size}, checksum_);
    left_ -= size;
  }
}

void SectionReader::TakeHalves(void* floats, uint64_t count) {
  Halves halves = Halves::Zero(count);
  Take(halves.data(), count * sizeof(Eigen::half));
  Eigen::Map<Eigen::ArrayXf>(static_cast<float*>(floats), count) = halves.cast<float>();
}

absl::StatusOr<uint32_t> SectionReader::Finish() {
  if (!Require(left_ == 0, "bytes after the last section")) return status_;
  return checksum_;
}

}  // namespace fathom
