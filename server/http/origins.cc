#include "server/http/origins.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <boost/url/parse.hpp>

#include "common/option_values.h"

namespace fathom {
namespace {

// Spells an origin as browsers do: in lower case, and without its scheme's default port.
absl::StatusOr<std::string> Normalised(const std::string& origin) {
  if (origin == "*") return origin;
  const auto url = boost::urls::parse_absolute_uri(origin);
  if (!url || url->encoded_host().empty() || url->has_userinfo() || url->has_query() ||
      url->encoded_path().size() > 1 || absl::StrContains(origin, '*')) {
    return absl::InvalidArgumentError(
        Quoted(origin) + " is not an origin such as https://example.com:8443, or a lone *");
  }
  const bool usual_port = url->port_number() == boost::urls::default_port(url->scheme_id());
  const std::string_view authority =
      usual_port ? url->encoded_host() : url->encoded_host_and_port();
  return absl::AsciiStrToLower(absl::StrCat(std::string_view(url->scheme()), "://", authority));
}

// Returns whether no site on the internet can own the name.
bool IsPrivate(const boost::urls::authority_view& host) {
  const std::string name = absl::AsciiStrToLower(host.encoded_host());
  const size_t dot = name.rfind('.');
  return host.host_type() != boost::urls::host_type::name || dot == std::string::npos ||
         std::set<std::string>{".internal", ".local", ".localhost", ".svc"}.contains(
             name.substr(dot));
}

}  // namespace

absl::StatusOr<Origins> Origins::Make(const std::vector<std::string>& listed, bool certified) {
  Origins origins;
  origins.certified_ = certified;
  for (const std::string& origin : listed) {
    ASSIGN_OR_RETURN(std::string normalised,
                     Normalised(std::string(absl::StripAsciiWhitespace(origin))));
    origins.listed_.insert(std::move(normalised));
  }
  return origins;
}

bool Origins::Lists(std::string_view origin) const {
  return !origin.empty() && (listed_.contains(origin) || listed_.contains("*"));
}

absl::Status Origins::Check(std::string_view origin, std::string_view host) const {
  if (origin.empty() || Lists(origin)) return absl::OkStatus();
  // The scheme may differ, since a proxy in front of the server may be the one that speaks TLS.
  const auto url = boost::urls::parse_absolute_uri(origin);
  if (url && absl::EqualsIgnoreCase(url->encoded_authority(), host)) return CheckHost(host);
  return absl::PermissionDeniedError(absl::StrCat(
      "pages of ", Quoted(origin), " may not call this server; list it in --http-origins"));
}

absl::Status Origins::CheckHost(std::string_view host) const {
  const auto parsed = boost::urls::parse_authority(host);
  const std::string name = absl::AsciiStrToLower(host);
  if (certified_ || (parsed && IsPrivate(*parsed)) || Lists("http://" + name) ||
      Lists("https://" + name)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      absl::StrCat("if ", Quoted(host), " is this server's name, list its URL in --http-origins"));
}

}  // namespace fathom
