// A file of named tables of fixed-size records, checksummed as it streams by.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <fstream>
#include <string_view>
#include <type_traits>
#include <vector>

#include <Eigen/Core>

#include "engine/base/files.h"

namespace fathom {

static_assert(std::endian::native == std::endian::little, "models are little-endian");

template <class T>
concept Record = std::is_trivially_copyable_v<T>;

template <class T>
concept Table = std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

// How tables of floats are stored. In memory they are always float32.
enum class Precision : uint8_t { kSingle, kHalf };

struct SectionHeader {
  std::array<char, 47> name;  // Padded with zeros.
  Precision precision;
  uint64_t rows;
  uint64_t row_bytes;
};

class SectionWriter {
 public:
  SectionWriter(fs::path path, std::string_view magic, uint32_t version, Precision precision);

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
    if constexpr (std::is_same_v<typename T::Scalar, float>) {
      if (precision_ == Precision::kHalf)
        return WriteHalves(name, table.rows(), table.cols(), table.data());
    }
    Write(name, table.rows(), table.cols() * sizeof(*table.data()), table.data());
  }
  // Their count, then what `visit` makes of each one's name and itself.
  template <class T>
  void VisitEach(std::string_view name, const std::vector<T>& items, const auto& visit) {
    Visit(name, uint64_t{items.size()});
    for (size_t i = 0; i < items.size(); ++i) visit(absl::StrCat(name, i), items[i]);
  }

  absl::StatusOr<uint32_t> Finish();
  uint64_t bytes() const { return bytes_; }
  uint32_t checksum() const { return checksum_; }  // So far.

 private:
  void Write(std::string_view name, uint64_t rows, uint64_t row_bytes, const void* data,
             Precision precision = Precision::kSingle);
  void WriteHalves(std::string_view name, uint64_t rows, uint64_t columns, const float* values);
  void Append(const void* data, uint64_t bytes);

  fs::path path_;
  Precision precision_;
  std::ofstream file_;
  uint64_t bytes_ = 0;
  uint32_t checksum_ = 0;
};

// Sections must be visited in the order of writing. After a failure, visits do nothing, and
// Finish() reports it. No section can claim more memory than the file has bytes left.
class SectionReader {
 public:
  SectionReader(std::istream& file, uint64_t bytes, std::string_view magic, uint32_t version);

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
    const SectionHeader header =
        Open(name, sizeof(*table.data()), std::is_same_v<typename T::Scalar, float>);
    if (!Require(T::RowsAtCompileTime != 1 || header.rows == 1, name)) return;
    const bool halves = header.precision == Precision::kHalf;
    table.resize(header.rows, header.row_bytes / (halves ? 2 : sizeof(*table.data())));
    halves ? TakeHalves(table.data(), table.size())
           : Take(table.data(), header.rows * header.row_bytes);
  }
  template <class T>
  void VisitEach(std::string_view name, std::vector<T>& items, const auto& visit) {
    uint64_t count = 0;
    Visit(name, count);
    for (uint64_t i = 0; i < count && status_.ok(); ++i)
      visit(absl::StrCat(name, i), items.emplace_back());
  }

  absl::StatusOr<uint32_t> Finish();
  uint32_t checksum() const { return checksum_; }  // So far.

 private:
  SectionHeader Open(std::string_view name, uint64_t value_bytes, bool floats = false);
  bool Require(bool condition, std::string_view name);
  void Take(void* data, uint64_t bytes);
  void TakeHalves(void* floats, uint64_t count);

  std::istream& file_;
  uint64_t left_;
  absl::Status status_;
  uint32_t checksum_ = 0;
};

}  // namespace fathom
