#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "engine/io/tensors/records.h"

namespace fathom {

// Fills values from the tensors of the same names, in one checksummed pass over the file.
//
// Visit() resizes a value and records its address. Finish() does the copying, so the values must
// not move in between. A value whose tensor is missing is left unchanged, and a tensor that is
// never visited is skipped. After a failure, visits do nothing, and Finish() returns the error.
class TensorReader {
 public:
  // Records that would take more than `max_held_bytes` are left in the file.
  TensorReader(ByteSource& file, TensorTable table, uint64_t max_held_bytes = UINT64_MAX)
      : file_(file), table_(std::move(table)), max_held_bytes_(max_held_bytes) {}

  template <FixedTensor T>
  void Visit(std::string_view name, T& value) {
    const StoredTensor* tensor = Find(name, TensorTraits<T>::kType, sizeof(T));
    if (tensor && Require(tensor->bytes == sizeof(T), name)) Plan(*tensor, &value);
  }

  template <FixedTensor T>
  void Visit(std::string_view name, std::vector<T>& values) {
    const StoredTensor* tensor = Find(name, TensorTraits<T>::kType, sizeof(T));
    if (!tensor) return;
    values.resize(tensor->bytes / sizeof(T));
    Plan(*tensor, values.data());
  }

  template <EigenMatrix T>
  void Visit(std::string_view name, T& matrix) {
    using Scalar = T::Scalar;
    const bool halves = std::is_same_v<Scalar, float> && HoldsHalves(name);
    const DataType type = halves ? kFloat16 : TensorTraits<Scalar>::kType;
    const StoredTensor* tensor = Find(name, type, type.bytes);
    if (!tensor) return;
    const uint64_t rows = T::RowsAtCompileTime == 1 ? 1 : tensor->rows;
    if (!Require(tensor->bytes % (rows * type.bytes) == 0, name)) return;
    matrix.resize(rows, tensor->bytes / type.bytes / rows);
    halves ? PlanHalves(*tensor, matrix.data()) : Plan(*tensor, matrix.data());
  }

  // Reads one field of every record. The first field found in the file sets the number of records.
  template <class Record, class Field>
  void VisitField(std::string_view name, std::vector<Record>& records, const Field& field) {
    using T = std::remove_reference_t<std::invoke_result_t<Field, Record&>>;
    const StoredTensor* tensor = Find(name, TensorTraits<T>::kType, sizeof(T));
    if (!tensor) return;
    const uint64_t count = tensor->bytes / sizeof(T);
    if (records.empty() && FitsAllocationLimit(count, sizeof(Record))) records.resize(count);
    if (!Require(records.size() == count, name)) return;
    Plan(*tensor, &std::invoke(field, records.front()), {sizeof(T), sizeof(Record)});
  }

  template <class Record, class Field>
  void VisitField(std::string_view name, Records<Record>& records, const Field& field) {
    using T = std::remove_reference_t<std::invoke_result_t<Field, Record&>>;
    const StoredTensor* tensor = Find(name, TensorTraits<T>::kType, sizeof(T));
    if (!tensor) return;
    const uint64_t count = tensor->bytes / sizeof(T);
    if (records.empty() && file_.is_file() && count > max_held_bytes_ / sizeof(Record))
      records.file =
          record_files_.emplace_back(std::make_shared<RecordFile>(RecordFile{file_, count}));
    if (!records.file) {
      VisitField(name, records.held, field);
    } else if (Require(records.size() == count, name)) {
      const auto example = std::make_unique<Record>();
      const ptrdiff_t offset = reinterpret_cast<char*>(&std::invoke(field, *example)) -
                               reinterpret_cast<char*>(example.get());
      records.file->fields.push_back({*tensor, static_cast<uint64_t>(offset)});
    }
  }

  // Reads the number of items, and calls `visit` with each item's name and the item.
  template <class T>
  void VisitEach(std::string_view name, std::vector<T>& items, const auto& visit) {
    items.resize(CountOf(name));
    for (size_t i = 0; i < items.size(); ++i) visit(absl::StrCat(name, i), items[i]);
  }

  // Copies all visited tensors, and returns the CRC-32C of the whole file.
  absl::StatusOr<uint32_t> Finish();

 private:
  struct Copy {
    const StoredTensor* from;
    char* to;
    Strides strides;
    uint64_t done = 0;
  };

  struct Widening {
    Eigen::ArrayX<Eigen::half> halves;
    float* floats;
  };

  // Returns null if the tensor is missing. A wrong type, or a size that is not a multiple of
  // `value_bytes`, also returns null and records a failure.
  const StoredTensor* Find(std::string_view name, DataType type, uint64_t value_bytes);
  bool HoldsHalves(std::string_view name) const;
  uint64_t CountOf(std::string_view name);
  bool FitsAllocationLimit(uint64_t count, uint64_t record_bytes) const;
  bool Require(bool condition, std::string_view name);

  void Plan(const StoredTensor& tensor, void* to);
  void Plan(const StoredTensor& tensor, void* to, Strides strides);
  void PlanHalves(const StoredTensor& tensor, void* floats);
  static void Advance(Copy& copy, uint64_t piece_offset, std::string_view piece);
  // Copies what lies between two offsets of the file, and returns its CRC-32C.
  absl::StatusOr<uint32_t> ReadPart(uint64_t start, uint64_t end) const;

  ByteSource& file_;
  const TensorTable table_;
  const uint64_t max_held_bytes_;
  std::vector<std::shared_ptr<RecordFile>> record_files_;
  std::vector<Copy> copies_;
  std::deque<Widening> widenings_;
  absl::Status status_;
};

}  // namespace fathom
