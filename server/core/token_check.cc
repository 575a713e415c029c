#include "server/core/token_check.h"

#include <absl/strings/match.h>

#include "engine/base/bearer_tokens.h"
#include "engine/base/checksums.h"

namespace fathom {

absl::Status TokenCheck::Refresh() {
  if (file_.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<std::string> tokens, ReadTokens(file_));
  Digests digests;
  for (const std::string& token : tokens) digests.insert(Sha256(token));
  digests_ = std::make_shared<const Digests>(std::move(digests));
  return absl::OkStatus();
}

bool TokenCheck::Allows(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  return file_.empty() || (absl::StartsWithIgnoreCase(authorization, kScheme) &&
                           digests_.load()->contains(Sha256(authorization.substr(kScheme.size()))));
}

}  // namespace fathom
