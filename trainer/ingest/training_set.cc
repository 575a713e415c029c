#include "trainer/ingest/training_set.h"

#include <algorithm>
#include <limits>

#include "engine/base/statistics.h"
#include "engine/stages/rectify/bars.h"
#include "engine/stages/rectify/crop.h"
#include "engine/stages/rectify/rectifier.h"

namespace fathom {

absl::StatusOr<Pair> TrainingSet::Read(int pair) const {
  ASSIGN_OR_RETURN(Pair whole, ReadPair(pairs[pair].files, depth_units_per_metre));
  RETURN_IF_ERROR(About(pairs[pair].files.Name(), camera.CheckFits(whole.frame.image.size())));
  whole.frame.image = WithCamera(whole.frame.image, camera);
  Pair rectified = Rectified(std::move(whole));
  if (cv::hasNonZero(rectified.depth_m)) return rectified;
  return absl::InvalidArgumentError(pairs[pair].files.Name() +
                                    ": no measurement is left once it is rectified");
}

absl::StatusOr<Frame> TrainingSet::ReadFrame(int pair, cv::Size enough) const {
  const PairFiles& files = pairs[pair].files;
  ASSIGN_OR_RETURN(const std::string bytes, ReadImageFile(files));
  ASSIGN_OR_RETURN(const Image image, DecodePairImage(files, bytes, enough));
  const Image cropped = Crop(WithCamera(image, camera), FindPicture(image.pixels));
  return MakeFrame(Rectifier(cropped).Rectify(cropped));
}

std::vector<int> TrainingSet::PairsOf(int dataset) const {
  std::vector<int> members;
  for (int pair = 0; pair < pairs.size(); ++pair) {
    if (pairs[pair].dataset == dataset) members.push_back(pair);
  }
  return members;
}

std::vector<int> TrainingSet::SampleOf(int dataset, int max_count) const {
  return EvenSample(PairsOf(dataset), max_count);
}

DepthRange TrainingSet::RangeOf(int dataset) const {
  DepthRange whole{.min_m = std::numeric_limits<float>::max()};
  std::vector<float> medians;
  for (const int pair : PairsOf(dataset)) {
    whole.min_m = std::min(whole.min_m, pairs[pair].range.min_m);
    whole.max_m = std::max(whole.max_m, pairs[pair].range.max_m);
    medians.push_back(pairs[pair].range.median_m);
  }
  whole.median_m = Quantile(medians, 0.5);
  return whole;
}

std::vector<int> EvenSample(int count, int max_count) {
  std::vector<int> sample(std::min(count, max_count));
  for (int i = 0; i < sample.size(); ++i) sample[i] = int64_t{i} * count / sample.size();
  return sample;
}

std::vector<int> EvenSample(const std::vector<int>& items, int max_count) {
  std::vector<int> sample = EvenSample(items.size(), max_count);
  for (int& index : sample) index = items[index];
  return sample;
}

std::vector<int> EvenSampleIf(int count, int max_count, absl::FunctionRef<bool(int)> keep) {
  return EvenSampleIf(EvenSample(count, count), max_count, keep);
}

std::vector<int> EvenSampleIf(std::vector<int> items, int max_count,
                              absl::FunctionRef<bool(int)> keep) {
  std::erase_if(items, [&](int item) { return !keep(item); });
  return EvenSample(items, max_count);
}

}  // namespace fathom
