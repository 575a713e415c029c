// A file of named tables of fixed-size records, checksummed as it streams by.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <fstream>
#include <string_view>
#include <type_traits>
#include <vector>

#include <absl/crc/crc32c.h>
#include <Eigen/Core>

#include "engine/base/files.h"

namespace fathom {

static_assert(std::endian::native == std::endian::little, "models are little-endian");

template <class T>
concept Record = std::is_trivially_copyable_v<T>;

template <class T>
concept Table = std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

struct SectionHeader {
  std::array<char, 48> name;  // Padded with zeros.
  uint64_t rows;
  uint64_t row_bytes;
};

class SectionWriter {
 public:
  SectionWriter(fs::path path, std::string_view magic, uint32_t version);

  template <Record T>
  void Visit(std::string_view name, const T& record) {
    Write(name, 1, sizeof(T), &record);
  }
  template <Record T>
  void Visit(std::string_view name, const std::vector<T>& records) {
    Write(name, records.size(), sizeof(T), records.data());
  }
  template <Table T>
  void Visit(std::string_view name, const T& table) {
    Write(name, table.rows(), table.cols() * sizeof(*table.data()), table.data());
  }

  absl::StatusOr<absl::crc32c_t> Finish();
  uint64_t bytes() const { return bytes_; }

 private:
  void Write(std::string_view name, uint64_t rows, uint64_t row_bytes, const void* data);
  void Append(const void* data, uint64_t bytes);

  fs::path path_;
  std::ofstream file_;
  uint64_t bytes_ = 0;
  absl::crc32c_t checksum_{0};
};

// Sections must be visited in the order of writing. After a failure, visits do nothing, and
// Finish() reports it. No section can claim more memory than the file has bytes left.
class SectionReader {
 public:
  SectionReader(const fs::path& path, uint64_t bytes, std::string_view magic, uint32_t version);

  template <Record T>
  void Visit(std::string_view name, T& record) {
    const SectionHeader header = Open(name, sizeof(T));
    Require(header.rows == 1 && header.row_bytes == sizeof(T), name);
    Take(&record, sizeof(T));
  }
  template <Record T>
  void Visit(std::string_view name, std::vector<T>& records) {
    const SectionHeader header = Open(name, sizeof(T));
    if (!Require(header.row_bytes == sizeof(T), name)) return;
    records.resize(header.rows);
    Take(records.data(), header.rows * sizeof(T));
  }
  template <Table T>
  void Visit(std::string_view name, T& table) {
    constexpr size_t kValueBytes = sizeof(*table.data());
    const SectionHeader header = Open(name, kValueBytes);
    if (!Require(T::RowsAtCompileTime != 1 || header.rows == 1, name)) return;
    table.resize(header.rows, header.row_bytes / kValueBytes);
    Take(table.data(), header.rows * header.row_bytes);
  }

  absl::StatusOr<absl::crc32c_t> Finish();

 private:
  SectionHeader Open(std::string_view name, uint64_t value_bytes);
  bool Require(bool condition, std::string_view name);
  void Take(void* data, uint64_t bytes);

  std::ifstream file_;
  uint64_t left_;
  absl::Status status_;
  absl::crc32c_t checksum_{0};
};

}  // namespace fathom
