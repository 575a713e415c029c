#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "engine/base/files.h"

namespace fathom {

// Who may call. Allows() is thread-safe; one thread calls Refresh().
class TokenCheck {
 public:
  // With an empty `file`, anyone may. Otherwise nobody may until it has been read.
  explicit TokenCheck(fs::path file) : file_(std::move(file)) {}

  // Reads the file again. If that fails, the tokens from before stay.
  absl::Status Refresh();

  // `authorization` is the header's value.
  bool Allows(std::string_view authorization) const;

 private:
  // How long it takes to compare digests says nothing of the tokens.
  using Digests = std::set<std::string>;

  const fs::path file_;
  std::atomic<std::shared_ptr<const Digests>> digests_ = std::make_shared<const Digests>();
};

}  // namespace fathom
