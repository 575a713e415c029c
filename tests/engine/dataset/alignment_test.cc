#include "engine/dataset/alignment.h"

#include <opencv2/imgcodecs.hpp>

#include "tests/support/support.h"

namespace fathom {
namespace {

TEST(Alignment, AFewHonestPairsAreNeverRefused) {
  const Dataset rooms = Must(OpenDataset(Rooms("train")));
  for (int first = 0, count = 1; first + count <= rooms.pairs.size(); count = count % 4 + 1) {
    const auto start = rooms.pairs.begin() + first;
    EXPECT_EQ(CheckAlignment({.pairs = {start, start + count}}, {}), absl::OkStatus()) << first;
    first += count;
  }
}

TEST(Alignment, OneMirroredRecordingAmongOthersIsNamed) {
  const TempDir temp;
  Dataset all = Must(OpenDataset(Rooms("train")));
  const Dataset more = Must(OpenDataset(Rooms("new")));
  for (PairFiles pair : more.pairs) {
    cv::Mat mirrored;
    cv::flip(cv::imread(pair.depth, cv::IMREAD_UNCHANGED), mirrored, 1);
    pair.depth = temp.Write("hall" / pair.depth.filename(), Encoded(".png", mirrored));
    all.pairs.push_back(pair);
  }
  EXPECT_THAT(CheckAlignment(all, {}).message(),
              AllOf(HasSubstr("hall: "), HasSubstr("mirrored left to right")));
}

}  // namespace
}  // namespace fathom
