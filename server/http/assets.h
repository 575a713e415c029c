// The files that are built into the server: those of page/, and openapi.json.
#pragma once

#include <optional>
#include <string_view>

namespace fathom {

struct Asset {
  std::string_view media_type;
  std::string_view contents;
};

// `name` is a file's name, without its folder.
std::optional<Asset> FindAsset(std::string_view name);

}  // namespace fathom
