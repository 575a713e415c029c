#include "client/cli/output_names.h"

#include <algorithm>
#include <map>
#include <set>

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

std::vector<fs::path> OutputBases(std::span<const Input> inputs,
                                  std::span<const OutputFormat> formats, const fs::path& out) {
  std::vector<fs::path> names;
  for (const Input& input : inputs) names.push_back(NameAt(input, 0));
  std::vector<int> levels(inputs.size());
  for (bool renamed = true; renamed;) {
    std::map<fs::path, std::vector<size_t>> users;
    for (size_t i = 0; i < names.size(); ++i) {
      for (const OutputFormat& format : formats) users[format.PathFor(names[i])].push_back(i);
    }
    std::set<size_t> yielding;
    for (const auto& [name, group] : users) {
      if (group.size() == 1) continue;
      // Those that have changed least give way first.
      const auto level_of = [&](size_t i) { return levels[i]; };
      const int least = levels[std::ranges::min(group, {}, level_of)];
      for (const size_t i : group) {
        if (levels[i] == least) yielding.insert(i);
      }
    }
    for (const size_t i : yielding) names[i] = NameAt(inputs[i], ++levels[i]);
    renamed = !yielding.empty();
  }
  for (fs::path& name : names) name = out / name;
  return names;
}

}  // namespace fathom
