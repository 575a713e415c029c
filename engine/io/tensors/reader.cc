#include "engine/io/tensors/reader.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include <opencv2/core.hpp>

#include "engine/base/checksums.h"
#include "engine/base/parallel.h"

namespace fathom {
namespace {

// A piece is small enough to stay in the CPU cache between the checksum and the copy.
constexpr uint64_t kPieceBytes = 32 * RecordFile::kPageBytes;
constexpr uint64_t kPartBytes = 16 * kPieceBytes;  // Threads take a file in parts of this size.

}  // namespace

const StoredTensor* TensorReader::Find(std::string_view name, DataType type, uint64_t value_bytes) {
  const auto found = table_.find(name);
  if (found == table_.end()) return nullptr;
  const StoredTensor& tensor = found->second;
  const bool typed = tensor.type.empty() || tensor.type == type.name;
  return Require(typed && tensor.bytes % value_bytes == 0, name) ? &tensor : nullptr;
}

bool TensorReader::HoldsHalves(std::string_view name) const {
  const auto found = table_.find(name);
  return found != table_.end() && found->second.type == kFloat16.name;
}

uint64_t TensorReader::CountOf(std::string_view name) {
  uint64_t count = 0;
  const StoredTensor* tensor = Find(name, TensorTraits<uint64_t>::kType, sizeof(count));
  if (!tensor) return 0;
  const absl::StatusOr<std::string_view> bytes = file_.Read(tensor->offset, sizeof(count));
  status_.Update(bytes.status());
  if (bytes.ok()) bytes->copy(reinterpret_cast<char*>(&count), sizeof(count));
  return Require(count <= table_.size(), name) ? count : 0;
}

// Limits the records to four times the file's size. Records may have fields that the file lacks,
// but a small file must not cause a huge allocation.
bool TensorReader::FitsAllocationLimit(uint64_t count, uint64_t record_bytes) const {
  return count <= 4 * file_.size() / record_bytes;
}

bool TensorReader::Require(bool condition, std::string_view name) {
  if (!condition)
    status_.Update(absl::DataLossError(absl::StrCat(name, " has another type or shape")));
  return status_.ok();
}

void TensorReader::Plan(const StoredTensor& tensor, void* to) {
  Plan(tensor, to, Strides::Contiguous(tensor.bytes));
}

void TensorReader::Plan(const StoredTensor& tensor, void* to, Strides strides) {
  copies_.push_back({&tensor, static_cast<char*>(to), strides});
}

void TensorReader::PlanHalves(const StoredTensor& tensor, void* floats) {
  widenings_.push_back({.floats = static_cast<float*>(floats)});
  widenings_.back().halves.resize(tensor.bytes / kFloat16.bytes);
  Plan(tensor, widenings_.back().halves.data());
}

void TensorReader::Advance(Copy& copy, uint64_t piece_offset, std::string_view piece) {
  while (copy.done < copy.from->bytes) {
    const auto [from, from_run] = copy.from->strides.Locate(copy.done);
    const uint64_t in_piece = copy.from->offset + from - piece_offset;
    if (in_piece >= piece.size()) return;
    const auto [to, to_run] = copy.strides.Locate(copy.done);
    const uint64_t bytes = std::min({from_run, to_run, piece.size() - in_piece});
    std::memcpy(copy.to + to, &piece[in_piece], bytes);
    copy.done += bytes;
  }
}

absl::StatusOr<uint32_t> TensorReader::ReadPart(uint64_t start, uint64_t end) const {
  std::vector<Copy> copies = copies_;
  for (Copy& copy : copies) {
    const auto is_before = [&](uint64_t byte) {
      return copy.from->offset + copy.from->strides.Locate(byte).first < start;
    };
    const auto bytes = std::views::iota(uint64_t{0}, copy.from->bytes);
    copy.done = std::ranges::partition_point(bytes, is_before) - bytes.begin();
  }
  ByteSource file = file_;  // A copy has a buffer of its own.
  uint32_t checksum = 0;
  for (uint64_t offset = start; offset < end; offset += kPieceBytes) {
    ASSIGN_OR_RETURN(const std::string_view piece,
                     file.Read(offset, std::min(kPieceBytes, end - offset)));
    for (size_t page = 0; page < piece.size(); page += RecordFile::kPageBytes) {
      const uint32_t before = checksum;
      checksum = Crc32c(piece.substr(page, RecordFile::kPageBytes), before);
      for (const auto& records : record_files_)
        records->checksums[(offset + page) / RecordFile::kPageBytes] = {before, checksum};
    }
    for (Copy& copy : copies) Advance(copy, offset, piece);
  }
  return checksum;
}

absl::StatusOr<uint32_t> TensorReader::Finish() {
  RETURN_IF_ERROR(status_);
  for (const auto& records : record_files_)
    records->checksums.resize(file_.size() / RecordFile::kPageBytes + 1);
  const auto start = [&](int part) { return std::min(part * kPartBytes, file_.size()); };
  std::vector<absl::StatusOr<uint32_t>> parts(file_.size() / kPartBytes + 1);
  ParallelFor(parts.size(), [&](int i) { parts[i] = ReadPart(start(i), start(i + 1)); });
  uint32_t checksum = 0;
  for (int i = 0; i < parts.size(); ++i) {
    RETURN_IF_ERROR(parts[i].status());
    checksum = JoinCrc32c(checksum, *parts[i], start(i + 1) - start(i));
  }
  for (auto& [halves, floats] : widenings_) {
    const int count = halves.size();
    cv::Mat(1, count, CV_16F, halves.data()).convertTo(cv::Mat(1, count, CV_32F, floats), CV_32F);
  }
  return checksum;
}

}  // namespace fathom
