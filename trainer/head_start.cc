#include "trainer/head_start.h"

#include <algorithm>
#include <map>

#include "engine/base/checksums.h"
#include "engine/model/cache_file.h"
#include "engine/model/contents.h"
#include "trainer/token_cache.h"

namespace fathom {
namespace {

constexpr double kMostAdded = 0.1;
constexpr double kMostUnfamiliar = 0.25;  // Of the added pairs.
constexpr double kMostStrays = 0.05;

using Digest = std::array<char, 64>;

struct Member {
  Digest pair;
  int32_t part;
};

// The file's contents, but for what was learned.
struct Roll {
  Digest settings{};
  std::vector<Member> members;
};

Digest DigestOf(std::string_view bytes) {
  Digest digest{};
  Sha256(bytes).copy(digest.data(), digest.size());
  return digest;
}

// By what the pair holds, so that its files may move. Its depth's unit and its lens are in its
// view.
Digest PairDigest(const TrainingSet& set, const Model& model, int pair) {
  return DigestOf(absl::StrCat(BytesOf(&model.views[pair]), set.pairs[pair].dataset, " ",
                               set.pairs[pair].files.scene));
}

Digest SettingsDigest(const Model& model) {
  const Backbone* backbone = model.pretrained.backbone.get();
  return DigestOf(absl::StrCat(kTrainingCacheVersion, " ",
                               backbone != nullptr ? backbone->weights().source() : ""));
}

void VisitHeadStart(auto& roll, auto& learned, auto& tensors) {
  tensors.Visit("settings", roll.settings);
  tensors.VisitField("members.pair", roll.members, &Member::pair);
  tensors.VisitField("members.part", roll.members, &Member::part);
  VisitEmbedding(learned.embedding, tensors);
  tensors.VisitEach("stacks", learned.stacks, [&](const std::string& name, auto& stack) {
    VisitStack(name + ".", stack, tensors);
  });
  VisitDecoders(learned.decoders, tensors);
  VisitPopulations("populations", learned.populations, tensors);
}

// How many pairs are not in the part that holds most of their scene.
int Strays(const Parts& parts, std::span<const int32_t> scene_of_pair) {
  std::map<int, std::vector<int>> counts_by_scene;
  for (int pair = 0; pair < scene_of_pair.size(); ++pair)
    ++counts_by_scene.try_emplace(scene_of_pair[pair], parts.count)
          .first->second[parts.of_pair[pair]];
  int strays = scene_of_pair.size();
  for (const auto& [scene, counts] : counts_by_scene) strays -= std::ranges::max(counts);
  return strays;
}

bool AddedPairsAreFamiliar(const TrainingSet& set, const HeadStart& start) {
  std::vector<int> added;
  for (int pair = 0; pair < set.pairs.size(); ++pair) {
    if (start.IsAdded(pair)) added.push_back(pair);
  }
  const std::vector<int> sample = EvenSample(added.size(), 100);
  const auto is_unfamiliar = [&](int i) {
    const absl::StatusOr<Frame> frame = set.ReadFrame(added[i]);
    return !frame.ok() ||
           !IsFamiliar(start.learned.populations, PatchStatistics(MeasureCues(*frame)));
  };
  return std::ranges::count_if(sample, is_unfamiliar) <= kMostUnfamiliar * sample.size();
}

}  // namespace

void KeepHeadStart(const fs::path& file, const TrainingSet& set, const Model& model,
                   const Parts& parts, const Learned& learned) {
  Roll roll{SettingsDigest(model)};
  for (int pair = 0; pair < set.pairs.size(); ++pair)
    roll.members.push_back({PairDigest(set, model, pair), parts.of_pair[pair]});
  Keep(file, [&](TensorWriter& writer) { VisitHeadStart(roll, learned, writer); });
}

std::optional<HeadStart> FindHeadStart(const fs::path& file, const TrainingSet& set,
                                       const Model& model) {
  Roll roll;
  HeadStart start;
  if (!Recall(file, [&](TensorReader& reader) { VisitHeadStart(roll, start.learned, reader); }))
    return std::nullopt;
  start.added = std::ssize(set.pairs) - std::ssize(roll.members);
  if (roll.settings != SettingsDigest(model) || start.added < 0 ||
      start.added > kMostAdded * roll.members.size())
    return std::nullopt;

  std::multimap<Digest, int> unmatched;
  for (const Member& member : roll.members) {
    if (member.part < 0 || member.part >= std::ssize(start.learned.stacks) - 1) return std::nullopt;
    unmatched.emplace(member.pair, member.part);
  }
  start.parts = {static_cast<int>(start.learned.stacks.size() - 1),
                 std::vector(set.pairs.size(), HeadStart::kAdded)};
  for (int pair = 0; pair < set.pairs.size(); ++pair) {
    if (const auto match = unmatched.extract(PairDigest(set, model, pair)))
      start.parts.of_pair[pair] = match.mapped();
  }
  if (!unmatched.empty() || !AddedPairsAreFamiliar(set, start)) return std::nullopt;
  return start;
}

std::optional<Parts> ExtendParts(const HeadStart& start, std::span<const int32_t> scene_of_pair) {
  Parts parts = start.parts;
  std::vector<int> sizes(parts.count);
  std::map<int, int> part_of_scene;
  for (int pair = 0; pair < parts.of_pair.size(); ++pair) {
    if (start.IsAdded(pair)) continue;
    ++sizes[parts.of_pair[pair]];
    part_of_scene[scene_of_pair[pair]] = parts.of_pair[pair];
  }
  for (int pair = 0; pair < parts.of_pair.size(); ++pair) {
    if (!start.IsAdded(pair)) continue;
    const int smallest = std::ranges::min_element(sizes) - sizes.begin();
    parts.of_pair[pair] = part_of_scene.try_emplace(scene_of_pair[pair], smallest).first->second;
    ++sizes[parts.of_pair[pair]];
  }
  // Divide() parts a scene too, if it is nearly everything.
  const int strays = Strays(parts, scene_of_pair) - Strays(Divide(scene_of_pair), scene_of_pair);
  if (strays > kMostStrays * scene_of_pair.size()) return std::nullopt;
  return parts;
}

}  // namespace fathom
