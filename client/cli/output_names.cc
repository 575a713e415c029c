#include "client/cli/output_names.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/checksums.h"

namespace fathom {
namespace {

// Level 0 drops the extension, level 1 keeps it, and each further level adds a folder in front.
fs::path NameAt(const Input& input, int level) {
  if (level == 0) return fs::path(input.relative).replace_extension();
  const fs::path whole = fs::absolute(input.path).lexically_normal().relative_path();
  const int64_t wanted = std::distance(input.relative.begin(), input.relative.end()) + level - 1;
  const int64_t skipped = std::max<int64_t>(std::distance(whole.begin(), whole.end()) - wanted, 0);
  fs::path name;
  for (auto part = std::next(whole.begin(), skipped); part != whole.end(); ++part) name /= *part;
  return name;
}

// Raises `levels` until no two inputs would write the same file.
void Separate(std::span<const Input> inputs, std::span<const OutputFormat> formats,
              std::vector<int>& levels) {
  for (bool renamed = true; renamed;) {
    std::map<fs::path, std::vector<size_t>> users;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const fs::path name = NameAt(inputs[i], levels[i]);
      for (const OutputFormat& format : formats) users[format.PathFor(name)].push_back(i);
    }
    std::set<size_t> yielding;
    for (const auto& [name, group] : users) {
      if (group.size() == 1) continue;
      // The inputs at the lowest level are renamed first.
      const auto level_of = [&](size_t i) { return levels[i]; };
      const int least = levels[std::ranges::min(group, {}, level_of)];
      for (const size_t i : group) {
        if (levels[i] == least) yielding.insert(i);
      }
    }
    for (const size_t i : yielding) ++levels[i];
    renamed = !yielding.empty();
  }
}

// Returns the highest level at which an earlier run wrote results of `input`, or else 0.
int EarlierLevel(const Input& input, const fs::path& out, Outputs& outputs) {
  int found = 0;
  fs::path previous;
  for (int level = 1; NameAt(input, level) != previous; ++level) {
    previous = NameAt(input, level);
    for (const OutputFormat& format : OutputFormats()) {
      const std::optional<Origin> origin = outputs.LastOriginOf(format.PathFor(out / previous));
      if (origin && IsResultOf(*origin, input.path)) found = level;
    }
  }
  return found;
}

}  // namespace

std::vector<OutputName> NameOutputs(std::span<const Input> inputs,
                                    std::span<const OutputFormat> formats, const fs::path& out,
                                    Outputs& outputs) {
  std::vector<OutputName> names(inputs.size());
  std::vector<int> levels(inputs.size());
  Separate(inputs, formats, levels);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    levels[i] = std::max(levels[i], EarlierLevel(input, out, outputs));
    if (levels[i] > 0 || outputs.overwrite()) continue;
    const std::optional<fs::path> other = OtherImageAt(out / NameAt(input, 0), input.path, outputs);
    // A shared extension would not tell the two images apart, so such an input is refused later.
    if (!other || other->extension() == input.path.extension()) continue;
    names[i].name_taken_by = other;
    levels[i] = 1;
  }
  Separate(inputs, formats, levels);
  for (size_t i = 0; i < inputs.size(); ++i) {
    names[i].base = out / NameAt(inputs[i], levels[i]);
    for (int level = 0; level < levels[i]; ++level)
      names[i].shorter_bases.push_back(out / NameAt(inputs[i], level));
  }
  return names;
}

bool IsResultOf(const Origin& origin, const fs::path& image) {
  if (origin.image.filename() != image.filename()) return false;
  std::error_code absent;
  if (fs::equivalent(origin.image, image, absent)) return true;
  // The image may have moved or been copied.
  const absl::StatusOr<std::string> bytes = ReadFile(image);
  return bytes.ok() && Crc32c(*bytes) == origin.image_crc32c;
}

std::optional<fs::path> OtherImageAt(const fs::path& base, const fs::path& image,
                                     Outputs& outputs) {
  for (const OutputFormat& format : OutputFormats()) {
    const std::optional<Origin> origin = outputs.LastOriginOf(format.PathFor(base));
    if (std::error_code absent; origin && origin->image.stem() == image.stem() &&
                                fs::exists(origin->image, absent) && !IsResultOf(*origin, image))
      return origin->image;
  }
  return std::nullopt;
}

}  // namespace fathom
