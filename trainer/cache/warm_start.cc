#include "trainer/cache/warm_start.h"

#include <algorithm>
#include <map>

#include "engine/base/bytes.h"
#include "engine/base/checksums.h"
#include "engine/io/tensors/cache_file.h"
#include "engine/model/contents.h"
#include "trainer/cache/token_cache.h"

namespace fathom {
namespace {

constexpr double kMaxAdded = 0.1;
constexpr double kMaxUnfamiliar = 0.25;  // This is a fraction of the added pairs.
constexpr double kMaxOutOfFold = 0.05;

using Digest = std::array<char, 64>;

struct PairRecord {
  Digest pair;
  int32_t fold;
};

// Identifies the settings and the pairs that a warm start was trained with.
struct Fingerprint {
  Digest settings{};
  std::vector<PairRecord> members;
};

Digest DigestOf(std::string_view bytes) {
  Digest digest{};
  Sha256(bytes).copy(digest.data(), digest.size());
  return digest;
}

// Hashes a pair's content and not its path, so that its files may move. The stored view already
// reflects the depth unit and the focal length.
Digest PairDigest(const TrainingSet& set, const ModelParameters& model, int pair) {
  const StoredView& view = model.views.held[pair];
  return DigestOf(absl::StrCat(BytesOf(&view.grey), BytesOf(&view.depth),
                               BytesOf(&view.camera.size), BytesOf(&view.camera.focal_length),
                               set.pairs[pair].dataset, " ", set.pairs[pair].files.scene));
}

Digest SettingsDigest(const ModelParameters& model) {
  const Backbone* backbone = model.pretrained.backbone.get();
  const Matrix& general = model.pretrained.general.layers[Decoder::kOutput].weights;
  return DigestOf(absl::StrCat(kTrainingCacheVersion, " ",
                               backbone != nullptr ? CacheKey(*backbone) : "",
                               BytesOf(general.data(), general.size())));
}

void VisitWarmStart(auto& fingerprint, auto& trained, auto& tensors) {
  tensors.Visit("settings", fingerprint.settings);
  tensors.VisitField("members.pair", fingerprint.members, &PairRecord::pair);
  tensors.VisitField("members.part", fingerprint.members, &PairRecord::fold);
  VisitEmbedding(trained.embedding, tensors);
  tensors.VisitEach("stacks", trained.stacks, [&](const std::string& name, auto& stack) {
    VisitStack(name + ".", stack, tensors);
  });
  VisitDecoders(trained.decoders, tensors);
  VisitGaussians("gaussians", trained.gaussians, tensors);
  VisitLevels(trained.levels, tensors);
  VisitCalibrations(trained.calibrations, tensors);
  tensors.Visit("scores", trained.scores);
}

// Counts the pairs that lie outside the fold that holds most of their scene.
int CountOutOfFold(const Folds& folds, std::span<const int32_t> scene_of_pair) {
  std::map<int, std::vector<int>> counts_by_scene;
  for (int pair = 0; pair < scene_of_pair.size(); ++pair)
    ++counts_by_scene.try_emplace(scene_of_pair[pair], folds.count)
          .first->second[folds.of_pair[pair]];
  int out_of_fold = scene_of_pair.size();
  for (const auto& [scene, counts] : counts_by_scene) out_of_fold -= std::ranges::max(counts);
  return out_of_fold;
}

bool AddedPairsAreFamiliar(const TrainingSet& set, const WarmStart& start) {
  std::vector<int> added;
  for (int pair = 0; pair < set.pairs.size(); ++pair) {
    if (start.IsAdded(pair)) added.push_back(pair);
  }
  const std::vector<int> sample = EvenSample(added.size(), 100);
  const auto is_unfamiliar = [&](int i) {
    const absl::StatusOr<Frame> frame = set.ReadFrame(added[i]);
    return !frame.ok() ||
           !IsFamiliar(start.trained.gaussians, PatchStatistics(MeasureCues(*frame)));
  };
  return std::ranges::count_if(sample, is_unfamiliar) <= kMaxUnfamiliar * sample.size();
}

}  // namespace

void SaveWarmStart(const fs::path& file, const TrainingSet& set, const ModelParameters& model,
                   const Folds& folds, const TrainedParameters& trained) {
  Fingerprint fingerprint{SettingsDigest(model)};
  for (int pair = 0; pair < set.pairs.size(); ++pair)
    fingerprint.members.push_back({PairDigest(set, model, pair), folds.of_pair[pair]});
  WriteCacheFile(file, [&](TensorWriter& writer) { VisitWarmStart(fingerprint, trained, writer); });
}

std::optional<WarmStart> FindWarmStart(const fs::path& file, const TrainingSet& set,
                                       const ModelParameters& model) {
  Fingerprint fingerprint;
  WarmStart start;
  if (!ReadCacheFile(
          file, [&](TensorReader& reader) { VisitWarmStart(fingerprint, start.trained, reader); }))
    return std::nullopt;
  const int added = std::ssize(set.pairs) - std::ssize(fingerprint.members);
  if (fingerprint.settings != SettingsDigest(model) || added < 0 ||
      added > kMaxAdded * fingerprint.members.size())
    return std::nullopt;

  std::multimap<Digest, int> unmatched;
  for (const PairRecord& member : fingerprint.members) {
    if (member.fold < 0 || member.fold >= std::ssize(start.trained.stacks) - 1) return std::nullopt;
    unmatched.emplace(member.pair, member.fold);
  }
  start.folds = {static_cast<int>(start.trained.stacks.size() - 1),
                 std::vector(set.pairs.size(), WarmStart::kAdded)};
  for (int pair = 0; pair < set.pairs.size(); ++pair) {
    if (const auto match = unmatched.extract(PairDigest(set, model, pair)))
      start.folds.of_pair[pair] = match.mapped();
  }
  if (!unmatched.empty() || !AddedPairsAreFamiliar(set, start)) return std::nullopt;
  return start;
}

std::optional<Folds> ExtendFolds(const WarmStart& start, std::span<const int32_t> scene_of_pair) {
  Folds folds = start.folds;
  std::vector<int> sizes(folds.count);
  std::map<int, int> fold_of_scene;
  for (int pair = 0; pair < folds.of_pair.size(); ++pair) {
    if (start.IsAdded(pair)) continue;
    ++sizes[folds.of_pair[pair]];
    fold_of_scene[scene_of_pair[pair]] = folds.of_pair[pair];
  }
  for (int pair = 0; pair < folds.of_pair.size(); ++pair) {
    if (!start.IsAdded(pair)) continue;
    const int smallest = std::ranges::min_element(sizes) - sizes.begin();
    folds.of_pair[pair] = fold_of_scene.try_emplace(scene_of_pair[pair], smallest).first->second;
    ++sizes[folds.of_pair[pair]];
  }
  // SplitIntoFolds() also splits a scene that has nearly all the pairs, so subtract its count.
  const int out_of_fold = CountOutOfFold(folds, scene_of_pair) -
                          CountOutOfFold(SplitIntoFolds(scene_of_pair), scene_of_pair);
  if (out_of_fold > kMaxOutOfFold * scene_of_pair.size()) return std::nullopt;
  return folds;
}

}  // namespace fathom
