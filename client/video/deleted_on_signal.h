#pragma once

#include <atomic>
#include <filesystem>

namespace fathom {

// While this object lives, SIGINT, SIGTERM and SIGHUP delete the file before they end the process.
// At most two may exist at a time.
class DeletedOnSignal {
 public:
  explicit DeletedOnSignal(std::filesystem::path path);
  ~DeletedOnSignal() { *slot_ = nullptr; }

 private:
  const std::filesystem::path path_;
  std::atomic<const char*>* const slot_;
};

}  // namespace fathom
