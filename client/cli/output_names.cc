#include "client/cli/output_names.h"

#include <algorithm>
#include <map>
#include <set>

#include "client/cli/output_formats.h"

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

}  // namespace

std::vector<fs::path> OutputBases(std::span<const Input> inputs, const fs::path& out) {
  std::vector<fs::path> names;
  for (const Input& input : inputs) names.push_back(NameAt(input, 0));
  std::vector<int> levels(inputs.size());
  for (bool renamed = true; renamed;) {
    std::map<fs::path, std::vector<size_t>> users;
    for (size_t i = 0; i < names.size(); ++i) users[names[i]].push_back(i);
    renamed = false;
    for (const auto& [name, group] : users) {
      if (group.size() == 1) continue;
      // Those that have changed least give way first.
      const auto level_of = [&](size_t i) { return levels[i]; };
      const int least = levels[std::ranges::min(group, {}, level_of)];
      for (const size_t i : group) {
        if (levels[i] == least) names[i] = NameAt(inputs[i], ++levels[i]);
      }
      renamed = true;
    }
  }
  for (fs::path& name : names) name = out / name;
  return names;
}

void DropEarlierResults(std::vector<Input>& inputs, const fs::path& out) {
  const fs::path folder = fs::canonical(out);
  std::set<fs::path> previews;
  for (const fs::path& base : OutputBases(inputs, folder)) {
    previews.insert(fs::path(base) += kPreviewSuffix);
  }
  std::erase_if(inputs, [&](const Input& input) {
    std::error_code missing;
    const fs::path path = fs::canonical(input.path, missing);
    const fs::path from_out = path.lexically_relative(folder);
    if (!input.walked || from_out.empty() || *from_out.begin() == "..") return false;
    // A walk that started above `out` has a longer way to the file than `out` has.
    return std::ranges::distance(input.relative) > std::ranges::distance(from_out) ||
           previews.contains(path);
  });
}

}  // namespace fathom
