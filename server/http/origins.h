#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"

namespace fathom {

// Decides which sites' pages may call the server. A browser names the site in the Origin header.
class Origins {
 public:
  // Each of `listed` is like https://example.com:8443, or is * for every site. `certified` says
  // that the server speaks TLS, so that a browser has checked the name that it asks for.
  static absl::StatusOr<Origins> Make(const std::vector<std::string>& listed, bool certified);

  bool Lists(std::string_view origin) const;

  // Fails unless the request is from no page, from the server's own, or from a listed site's.
  absl::Status Check(std::string_view origin, std::string_view host) const;

  // Fails if `host` could be a site that has pointed its own name at this server. A browser sends
  // no Origin when a page reads from its own site.
  absl::Status CheckHost(std::string_view host) const;

 private:
  std::set<std::string, std::less<>> listed_;
  bool certified_ = false;
};

}  // namespace fathom
