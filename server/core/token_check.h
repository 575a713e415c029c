#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "engine/base/files.h"

namespace fathom {

// Checks bearer tokens against a file. Allows() is thread-safe; only one thread may call Refresh().
class TokenCheck {
 public:
  // If `file` is empty, anyone may call. Otherwise nobody may call until Refresh() has read the
  // file.
  explicit TokenCheck(fs::path file) : file_(std::move(file)) {}

  // Rereads the file. If reading fails, the previous tokens stay valid.
  absl::Status Refresh();

  // `authorization` is the header's value.
  bool Allows(std::string_view authorization) const;

 private:
  // Tokens are compared by digest, so that the time taken reveals nothing about them.
  using Digests = std::set<std::string>;

  const fs::path file_;
  std::atomic<std::shared_ptr<const Digests>> digests_ = std::make_shared<const Digests>();
};

}  // namespace fathom
