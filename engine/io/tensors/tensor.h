// Maps C++ values to the named, typed and shaped arrays of a safetensors file.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <Eigen/Core>

namespace fathom {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

// An element type, with its name in safetensors and its size.
struct DataType {
  std::string_view name;
  uint64_t bytes;
};

inline constexpr DataType kFloat32{"F32", 4};
inline constexpr DataType kFloat16{"F16", 2};

// Each storable type specialises this with its element type `kType` and its `Shape()`, outermost
// axis first.
template <class T>
struct TensorTraits;

template <class T>
  requires std::is_arithmetic_v<T>
struct TensorTraits<T> {
  static constexpr DataType kType = [] {
    if (std::is_same_v<T, float>) return kFloat32;
    if (std::is_same_v<T, int8_t>) return DataType{"I8", 1};
    if (std::is_same_v<T, int16_t>) return DataType{"I16", 2};
    if (std::is_same_v<T, int32_t>) return DataType{"I32", 4};
    if (std::is_same_v<T, uint64_t>) return DataType{"U64", 8};
    return DataType{"U8", 1};
  }();
  static_assert(kType.bytes == sizeof(T));
  static std::vector<uint64_t> Shape() { return {}; }
};

template <class T>
std::vector<uint64_t> ShapeOfMany(uint64_t count) {
  std::vector<uint64_t> shape = TensorTraits<T>::Shape();
  shape.insert(shape.begin(), count);
  return shape;
}

template <class T, size_t N>
struct TensorTraits<std::array<T, N>> {
  static constexpr DataType kType = TensorTraits<T>::kType;
  static std::vector<uint64_t> Shape() { return ShapeOfMany<T>(N); }
};

template <class T>
concept FixedTensor = requires { TensorTraits<T>::kType; };

template <class T>
concept EigenMatrix = std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

// Describes the memory layout of a tensor: either contiguous, or one field in each of many records.
// A row is the data of one record, and may itself consist of evenly spaced runs of bytes.
struct Strides {
  static Strides Contiguous(uint64_t bytes) { return {bytes, bytes}; }

  // Returns the offset of the tensor's byte `index`, and the number of contiguous bytes from there.
  std::pair<uint64_t, uint64_t> Locate(uint64_t index) const {
    const uint64_t run = index / run_bytes;
    const uint64_t within = index % run_bytes;
    return {run / runs_per_row * row_step + run % runs_per_row * run_step + within,
            run_bytes - within};
  }

  uint64_t run_bytes = 0;
  uint64_t row_step = 0;
  uint64_t runs_per_row = 1;
  uint64_t run_step = 0;
};

}  // namespace fathom
