#include "server/http/assets.h"

#include <map>

#include "engine/base/embed.h"

#include "assets.inc"

namespace fathom {

std::optional<Asset> FindAsset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kMediaTypes = {
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".json", "application/json"},
      {".svg", "image/svg+xml"}};
  const auto asset = kAssets.find(name);
  if (asset == kAssets.end()) return std::nullopt;
  return Asset{kMediaTypes.at(name.substr(name.rfind('.'))), asset->second};
}

}  // namespace fathom
