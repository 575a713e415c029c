#pragma once

#include <deque>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "engine/io/tensors/records.h"

namespace fathom {

// The precision of float matrices in the file. In memory they are always float32.
enum class Precision : uint8_t { kSingle, kHalf };

// Writes values as a safetensors file, with the same Visit methods as TensorReader. A visit only
// records a value's address, so the values must live until Write(). Empty values are left out. The
// writer is our own because the format's official library exists only for Rust and Python.
class TensorWriter {
 public:
  explicit TensorWriter(Precision precision = Precision::kSingle) : precision_(precision) {}

  template <FixedTensor T>
  void Visit(std::string_view name, const T& value) {
    Add(name, TensorTraits<T>::kType, TensorTraits<T>::Shape(), &value);
  }

  template <FixedTensor T>
  void Visit(std::string_view name, const std::vector<T>& values) {
    Add(name, TensorTraits<T>::kType, ShapeOfMany<T>(values.size()), values.data());
  }

  template <EigenMatrix T>
  void Visit(std::string_view name, const T& matrix) {
    std::vector<uint64_t> shape = {static_cast<uint64_t>(matrix.cols())};
    if (T::RowsAtCompileTime != 1) shape.insert(shape.begin(), matrix.rows());
    if (std::is_same_v<typename T::Scalar, float> && precision_ == Precision::kHalf) {
      halves_.emplace_back(
          matrix.template reshaped<Eigen::RowMajor>().template cast<Eigen::half>());
      Add(name, kFloat16, shape, halves_.back().data());
    } else {
      Add(name, TensorTraits<typename T::Scalar>::kType, shape, matrix.data());
    }
  }

  template <class Record, class Field>
  void VisitField(std::string_view name, const std::vector<Record>& records, const Field& field) {
    using T = std::remove_cvref_t<std::invoke_result_t<Field, const Record&>>;
    if (records.empty()) return;
    Add(name, TensorTraits<T>::kType, ShapeOfMany<T>(records.size()),
        &std::invoke(field, records.front()));
    tensors_.back().strides = {sizeof(T), sizeof(Record)};
  }

  // The records must all be held.
  template <class Record, class Field>
  void VisitField(std::string_view name, const Records<Record>& records, const Field& field) {
    VisitField(name, records.held, field);
  }

  template <class T>
  void VisitEach(std::string_view name, const std::vector<T>& items, const auto& visit) {
    if (!items.empty()) Visit(name, counts_.emplace_back(items.size()));
    for (size_t i = 0; i < items.size(); ++i) visit(absl::StrCat(name, i), items[i]);
  }

  // Returns the CRC-32C of the bytes written, continued from `checksum`. The caller must check
  // `out` for errors.
  uint32_t Write(std::ostream& out, uint32_t checksum = 0);

 private:
  struct Tensor {
    std::string name;
    DataType type;
    std::vector<uint64_t> shape;
    const char* data;
    uint64_t bytes;
    Strides strides;
  };

  void Add(std::string_view name, DataType type, std::vector<uint64_t> shape, const void* data);
  std::string Header() const;

  Precision precision_;
  std::vector<Tensor> tensors_;
  std::deque<Eigen::VectorX<Eigen::half>> halves_;
  std::deque<uint64_t> counts_;
};

}  // namespace fathom
