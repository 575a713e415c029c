#include "engine/model/format1.h"

#include <cstring>

namespace fathom {
namespace {

constexpr std::string_view kSignature("FATHOMDB\1\0\0\0", 12);

struct SectionHeader {
  std::array<char, 47> name;  // Padded with zeros.
  uint8_t half_floats;
  uint64_t rows;
  uint64_t row_bytes;
};

// In format 1, a section holds whole records. Each field maps to the tensor <section>.<field>.
struct Field {
  std::string_view section;
  uint64_t record_bytes;
  std::string_view name;
  uint64_t offset;
  uint64_t bytes;
  uint64_t repeats = 1;  // The number of items, if the field belongs to each item of an array.
  uint64_t item_bytes = 0;
};

// These numbers describe existing files, so they must never change.
constexpr auto kFields = std::to_array<Field>({
    {"entries", 688, "components", 0, 640},
    {"entries", 688, "units", 640, 20},
    {"entries", 688, "weights", 660, 20},
    {"entries", 688, "k", 680, 4},
    {"entries", 688, "hubness", 684, 4},
    {"centroids", 660, "components", 0, 640},
    {"centroids", 660, "units", 640, 20},
    {"lenses", 12, "width", 0, 4},
    {"lenses", 12, "height", 4, 4},
    {"lenses", 12, "focal_length", 8, 4},
    {"coarse_depths", 2404, "mean", 0, 4},
    {"coarse_depths", 2404, "levels", 4, 2400},
    {"views", 52504, "width", 0, 4},
    {"views", 52504, "height", 4, 4},
    {"views", 52504, "focal_length", 8, 4},
    {"views", 52504, "keypoint_count", 12, 4},
    {"views", 52504, "keypoints", 16, 12, 176, 80},
    {"views", 52504, "keypoint_depths", 28, 4, 176, 80},
    {"views", 52504, "descriptors", 32, 64, 176, 80},
    {"views", 52504, "grey", 14096, 19200},
    {"views", 52504, "depth_nearest", 33296, 4},
    {"views", 52504, "depth_step", 33300, 4},
    {"views", 52504, "depth_levels", 33304, 19200},
    {"adaptations", 2380, "products", 0, 2380},
    {"accurate.retrieval", 24, "weights", 0, 20},
    {"accurate.retrieval", 24, "k", 20, 4},
});

absl::Status AddSection(const SectionHeader& header, uint64_t offset, TensorTable& table) {
  std::string name(header.name.data(), strnlen(header.name.data(), header.name.size()));
  if (name == "accurate.boldness") name = "accurate.edge_strength";
  bool has_fields = false;
  for (const Field& field : kFields) {
    if (field.section != name) continue;
    if (field.record_bytes != header.row_bytes)
      return absl::DataLossError("damaged section: " + name);
    has_fields = true;
    table[absl::StrCat(name, ".", field.name)] = {
        .rows = header.rows,
        .bytes = header.rows * field.repeats * field.bytes,
        .offset = offset + field.offset,
        .strides = {field.bytes, field.record_bytes, field.repeats, field.item_bytes}};
  }
  if (has_fields) return absl::OkStatus();
  const uint64_t bytes = header.rows * header.row_bytes;
  table[name] = {std::string(header.half_floats != 0 ? kFloat16.name : ""), header.rows, bytes,
                 offset, Strides::Contiguous(bytes)};
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TensorTable> ReadFormat1Table(ByteSource& file) {
  ASSIGN_OR_RETURN(std::string_view piece, file.Read(0, kSignature.size()));
  if (piece != kSignature) return absl::DataLossError("it is not a model of format version 1");
  TensorTable table;
  for (uint64_t offset = kSignature.size(); offset < file.size();) {
    SectionHeader header{};
    ASSIGN_OR_RETURN(piece, file.Read(offset, sizeof(header)));
    std::memcpy(&header, piece.data(), sizeof(header));
    offset += sizeof(header);
    if (header.rows == 0 || header.row_bytes == 0) continue;
    if (header.rows > (file.size() - offset) / header.row_bytes)
      return absl::DataLossError("the file ends early");
    RETURN_IF_ERROR(AddSection(header, offset, table));
    offset += header.rows * header.row_bytes;
  }
  return table;
}

}  // namespace fathom
