#include "engine/dataset/layouts/matching.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include "engine/base/natural_order.h"

namespace fathom {
namespace {

constexpr double kMaxSecondsApart = 0.02;  // The TUM benchmark's own tool uses this limit.

}  // namespace

std::vector<Keyed> KeyedAfter(std::initializer_list<std::string_view> prefixes,
                              std::span<const fs::path> files,
                              std::initializer_list<std::string_view> extensions) {
  std::vector<Keyed> keyed;
  for (const fs::path& file : files) {
    const std::string stem = absl::AsciiStrToLower(file.stem().string());
    for (const std::string_view prefix : prefixes) {
      if (stem.starts_with(prefix) && std::ranges::count(extensions, Extension(file)) > 0)
        keyed.push_back({stem.substr(prefix.size()), file});
    }
  }
  return keyed;
}

std::span<PairFiles> MatchByKey(std::span<const Keyed> images, std::span<const Keyed> depths,
                                Dataset& dataset) {
  const size_t before = dataset.pairs.size();
  std::map<std::string, std::array<std::vector<std::string>, 2>, decltype(&NaturalLess)> by_key(
      NaturalLess);
  for (const Keyed& image : images) by_key[image.key][0].push_back(image.file);
  for (const Keyed& depth : depths) by_key[depth.key][1].push_back(depth.file);
  for (const auto& [key, files] : by_key) {
    const auto& [image, depth] = files;
    if (image.size() == 1 && depth.size() == 1) {
      dataset.pairs.push_back({image[0], depth[0]});
    } else if (depth.empty()) {
      dataset.problems.push_back(absl::StrJoin(image, ", ") + ": no depth map has this stem");
    } else if (image.empty()) {
      dataset.problems.push_back(absl::StrJoin(depth, ", ") + ": no image has this stem");
    } else {
      dataset.problems.push_back(absl::StrCat(absl::StrJoin(image, ", "), ", ",
                                              absl::StrJoin(depth, ", "),
                                              ": more than one pair has this stem"));
    }
  }
  return std::span(dataset.pairs).subspan(before);
}

std::optional<double> NumberAtEnd(const fs::path& file) {
  const std::string stem = file.stem();
  std::string_view digits = stem;
  digits.remove_prefix(stem.find_last_not_of("0123456789.") + 1);
  if (digits.starts_with('.')) digits.remove_prefix(1);
  double number = 0;
  if (!absl::SimpleAtod(digits, &number)) return std::nullopt;
  return number;
}

std::vector<Stamped> StampedByName(std::span<const fs::path> files, double ticks_per_second) {
  std::vector<Stamped> stamped;
  for (const fs::path& file : files) {
    if (const std::optional<double> ticks = NumberAtEnd(file))
      stamped.push_back({*ticks / ticks_per_second, file});
  }
  std::ranges::stable_sort(stamped, {}, &Stamped::seconds);
  return stamped;
}

void MatchByTime(const fs::path& subject, std::span<const Stamped> images,
                 std::span<const Stamped> depths, Dataset& dataset, PairCallback complete) {
  const size_t before = dataset.pairs.size();
  for (size_t i = 0; i < images.size() && !depths.empty(); ++i) {
    const Stamped& image = images[i];
    const Stamped& depth = Nearest(depths, image.seconds);
    if (std::abs(depth.seconds - image.seconds) <= kMaxSecondsApart &&
        &Nearest(images, depth.seconds) == &image) {
      dataset.pairs.push_back({image.file, depth.file});
      complete(dataset.pairs.back(), image, depth);
    }
  }
  if (dataset.pairs.size() == before) {
    dataset.problems.push_back(absl::StrCat(subject.string(), ": no image is within ",
                                            kMaxSecondsApart, " s of a depth map"));
  }
}

const Stamped& Nearest(std::span<const Stamped> entries, double seconds) {
  const auto after = std::ranges::lower_bound(entries, seconds, {}, &Stamped::seconds);
  if (after == entries.begin()) return *after;
  return after == entries.end() || seconds - after[-1].seconds <= after->seconds - seconds
             ? after[-1]
             : *after;
}

}  // namespace fathom
