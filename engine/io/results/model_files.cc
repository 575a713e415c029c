#include "engine/io/results/model_files.h"

#include <fstream>

#include <nlohmann/json.hpp>

namespace fathom {

std::set<std::string> VersionFiles(const fs::path& folder) {
  const absl::StatusOr<std::string> text = ReadFile(folder / kManifestFile, 16 << 20);
  const auto manifest =
      nlohmann::json::parse(text.value_or(""), nullptr, /*allow_exceptions=*/false);
  if (!manifest.contains("manifest_crc32c") || !manifest.contains("files")) return {};
  std::set<std::string> names = {std::string(kManifestFile)};
  for (const auto& file : manifest["files"].items()) names.insert(file.key());
  return names;
}

bool IsModelFile(const fs::path& path) {
  std::error_code broken;
  const fs::path file = fs::canonical(path, broken);
  // Checking the contents also catches hard links and copies.
  std::string start(32, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  const bool is_safetensors = start.substr(4, 6) == std::string_view("\0\0\0\0{\"", 6);
  const bool is_manifest = start.starts_with("{\n  \"format_version\"");
  return is_safetensors || is_manifest || start.starts_with("FATHOMDB") ||
         file.filename() == kCounterFile ||
         VersionFiles(file.parent_path()).contains(file.filename());
}

}  // namespace fathom
