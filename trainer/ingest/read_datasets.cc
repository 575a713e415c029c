#include "trainer/ingest/read_datasets.h"

#include <malloc.h>

#include <array>
#include <set>

#include "engine/dataset/alignment.h"
#include "engine/dataset/units.h"
#include "trainer/ingest/thinning.h"

namespace fathom {
namespace {

// Reads every pair into `model`. An unreadable pair is removed from `set` and described in the
// result, but depth of the wrong kind or unit fails the whole call.
absl::StatusOr<std::vector<std::string>> ReadPairs(TrainingSet& set, const Workers& workers,
                                                   ModelParameters& model) {
  const int count = set.pairs.size();
  model.views.held.resize(count);
  model.coarse_depths.resize(count);
  std::vector<absl::Status> results(count);
  workers.Run("Reading pairs", count, [&](int i) {
    const absl::StatusOr<Pair> pair = set.Read(i);
    results[i] = pair.status();
    if (!pair.ok()) return;
    const cv::Mat1f log_depth = ResampleMeasured(pair->depth_m, kViewGrid.size());
    set.pairs[i].range = MeasureRange(pair->depth_m);
    model.views.held[i] = Store(MakeView(pair->frame), log_depth);
    model.coarse_depths[i] = PackCoarse(log_depth);
  });

  std::vector<std::string> problems;
  for (const absl::Status& result : results) {
    if (absl::IsFailedPrecondition(result)) return result;
    if (!result.ok()) problems.emplace_back(result.message());
  }
  const auto keep_readable = [&](auto& records) {
    std::erase_if(records,
                  [&](const auto& record) { return !results[&record - records.data()].ok(); });
  };
  keep_readable(set.pairs);
  keep_readable(model.views.held);
  keep_readable(model.coarse_depths);
  for (const StoredView& view : model.views.held) model.cameras.push_back(view.camera);
  return problems;
}

absl::Status CheckDataset(const TrainingSet& set, int dataset, int listed,
                          std::span<const std::string> problems) {
  const int readable = set.PairsOf(dataset).size();
  if (readable > 0 && 2 * readable >= listed) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(set.folders[dataset].string(), ": only ", readable, " of its ", listed,
                   " pairs can be used; the last problem was ", problems.back()));
}

void Thin(const IngestOptions& options, const Workers& workers, Dataset& dataset,
          TrainingSet& set) {
  const Thinned thinned = ThinRuns(dataset, options.depth_units_per_metre, workers);
  if (thinned.frames == 0) return;
  set.thinned_out += thinned.frames - thinned.kept;
  options.warn(absl::StrCat(dataset.folder.string(), ": kept ", thinned.kept, " of ",
                            thinned.frames, " consecutive frames; --all-frames keeps them all"));
}

}  // namespace

absl::StatusOr<TrainingSet> ReadDatasets(const IngestOptions& options, const Workers& workers,
                                         ModelParameters& model) {
  TrainingSet set{.folders = options.datasets,
                  .depth_units_per_metre = options.depth_units_per_metre,
                  .camera = options.camera};
  std::vector<std::string> left_out;
  const auto report = [&](const std::vector<std::string>& problems) {
    for (const std::string& problem : problems) options.warn("Left out: " + problem);
    left_out.insert(left_out.end(), problems.begin(), problems.end());
  };
  std::vector<int> listed;
  std::set<std::string> images;
  std::vector<PairFiles> all_files;
  for (const fs::path& folder : set.folders) {
    ASSIGN_OR_RETURN(Dataset dataset, options.Open(folder));
    std::ranges::for_each(dataset.notes, options.warn);
    if (!options.all_frames) Thin(options, workers, dataset, set);
    all_files.insert(all_files.end(), dataset.pairs.begin(), dataset.pairs.end());
    RETURN_IF_ERROR(CheckDepthScale(all_files, set.depth_units_per_metre));
    report(dataset.problems);
    report(dataset.repeats);
    if (!options.allow_misaligned)
      RETURN_IF_ERROR(CheckAlignment(dataset, set.depth_units_per_metre));
    for (const PairFiles& files : dataset.pairs) {
      // A duplicate would be a perfect neighbour of the original, and inflate the scores.
      if (images.insert(files.Identity()).second) {
        set.pairs.push_back({files, static_cast<int>(listed.size())});
      } else {
        report({files.Name() + ": listed twice"});
      }
    }
    listed.push_back(dataset.pairs.size());
  }
  malloc_trim(0);  // The list of a long recording would otherwise add to the peak of training.
  ASSIGN_OR_RETURN(const std::vector<std::string> unreadable, ReadPairs(set, workers, model));
  report(unreadable);
  if (options.strict && !left_out.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("unreadable or unmatched pairs: ", left_out.size()));
  }
  for (int i = 0; i < listed.size(); ++i)
    RETURN_IF_ERROR(CheckDataset(set, i, listed[i], left_out));
  set.left_out = left_out.size();
  return set;
}

}  // namespace fathom
