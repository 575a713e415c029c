#include "engine/dataset/layouts/folder.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

namespace fathom {

Folder::Folder(fs::path where) : path(std::move(where)) {
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    std::error_code broken_link;
    (entry.is_directory(broken_link) ? folders : files).push_back(entry.path());
  }
  std::ranges::sort(files);
  std::ranges::sort(folders);
}

fs::path Folder::Find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto named = [&](const fs::path& entry) {
      return absl::EqualsIgnoreCase(entry.filename().string(), name);
    };
    for (const std::vector<fs::path>* entries : {&folders, &files}) {
      if (const auto found = std::ranges::find_if(*entries, named); found != entries->end())
        return *found;
    }
  }
  return {};
}

std::vector<fs::path> Folder::FilesIn(std::string_view name) const {
  const fs::path inner = Find({name});
  return fs::is_directory(inner) ? Folder(inner).files : std::vector<fs::path>();
}

std::vector<std::string> Words(std::string_view name) {
  std::vector<std::string> words;
  int last = 0;
  for (const unsigned char c : name) {
    const int kind = absl::ascii_isdigit(c) + 2 * (absl::ascii_isalpha(c) || c > 127);
    if (kind != 0 && kind != last) words.emplace_back();
    if (kind != 0) words.back() += absl::ascii_tolower(c);
    last = kind;
  }
  return words;
}

std::vector<fs::path> OtherSplits(const Folder& folder, Split split) {
  const auto saying = [&](std::initializer_list<std::string_view> any) {
    std::vector<fs::path> found = folder.folders;
    std::erase_if(found, [&](const fs::path& part) {
      const std::vector<std::string> words = Words(part.filename().string());
      return std::ranges::find_first_of(words, any) == words.end();
    });
    return found;
  };
  const std::array parts = {saying({"train", "training"}), saying({"val", "valid", "validation"}),
                            saying({"test", "testing", "eval"})};
  // BTS keeps NYU's training videos in sync/, and divides the labelled set in official_splits/.
  const fs::path videos = folder.Find({"sync"});
  if (!videos.empty() && !folder.Find({"official_splits"}).empty() && split != Split::kTrain)
    return {videos};
  if (parts[0].empty() || (parts[1].empty() && parts[2].empty())) return {};
  const int wanted = static_cast<int>(split);
  std::vector<fs::path> others;
  std::ranges::set_difference(folder.folders, parts[parts[wanted].empty() ? 3 - wanted : wanted],
                              std::back_inserter(others));
  return others;
}

}  // namespace fathom
