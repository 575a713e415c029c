// Holds the records of a model, in memory or, if there are very many, in the model's file.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "engine/io/tensors/table.h"

namespace fathom {

// Reads one record at a time from a file that it keeps open, so that processes share the records in
// the kernel's page cache. Every read is checked against the checksums taken when the file was
// loaded. A memory map would instead crash, or give wrong data, if the file were overwritten.
struct RecordFile {
  static constexpr uint64_t kPageBytes = 8 << 10;

  struct Field {
    StoredTensor tensor;
    uint64_t offset;  // This is the field's place in a record.
  };

  // Throws if the file can't be read, or has changed.
  void Read(uint64_t index, void* record) const;

  ByteSource source;
  uint64_t count;
  std::vector<Field> fields;
  // Each page has the value of a running CRC-32C before it, and after it.
  std::vector<std::array<uint32_t, 2>> checksums;
};

// Threads may share Records.
template <class Record>
struct Records {
  size_t size() const { return file ? file->count : held.size(); }
  bool empty() const { return size() == 0; }

  // The result may not outlive this object.
  std::shared_ptr<const Record> At(int index) const {
    if (!file) return {std::shared_ptr<void>(), &held[index]};
    auto record = std::make_shared<Record>();
    file->Read(index, record.get());
    return record;
  }

  // Brings any records that are in the file into memory.
  void Hold() {
    held.resize(size());
    for (size_t i = 0; file && i < held.size(); ++i) file->Read(i, &held[i]);
    file = nullptr;
  }

  std::vector<Record> held;
  std::shared_ptr<RecordFile> file;  // If this is set, none are held.
};

}  // namespace fathom
