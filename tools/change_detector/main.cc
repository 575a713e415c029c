#include <numeric>
#include <sstream>

#include <absl/strings/str_format.h>

#include "common/flags.h"
#include "common/progress.h"
#include "common/run.h"
#include "engine/base/random.h"
#include "engine/base/without_ipp.h"
#include "engine/io/tensors/writer.h"
#include "engine/simd/filter.h"
#include "engine/stages/changes/detector.h"
#include "tools/change_detector/revisits.h"
#include "trainer/optimise/train_decoder.h"

namespace fathom {
namespace {

constexpr double kFovDegrees = 63;
constexpr int kHoldOutEvery = 10;  // One example in this many is kept for scoring.
constexpr float kRate = 1.2e-3f;

struct Flags {
  fs::path photographs;
  fs::path video;
  fs::path out;
  int examples = 12'000;
  int draws = 160'000;
};

struct Example {
  Eigen::Matrix<int8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> tokens;
  cv::Mat1f changed;  // This and `removed` hold a fraction for each cell of kChangeGrid.
  cv::Mat1f removed;
  int kind = 0;

  // Tokens are scaled by this and stored as int8 to save memory.
  static constexpr float kLevels = 60;
  Matrix Tokens() const { return tokens.cast<float>() / kLevels; }
};

absl::StatusOr<Sequence> ReadSequence(const fs::path& folder) {
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder));
  Sequence sequence;
  for (const PairFiles& files : dataset.pairs) {
    ASSIGN_OR_RETURN(const Pair pair, ReadPair(files, {}));
    sequence.push_back(
        {pair.frame.colour, ToMetres(ResampleMeasured(pair.depth_m, kViewGrid.size()))});
  }
  return sequence;
}

cv::Mat1f Shares(const cv::Mat1b& mask) {
  cv::Mat1f shares;
  mask.convertTo(shares, CV_32F, 1.0 / 255);
  return PoolCells(shares, kChangeGrid.size());
}

// Returns nothing if the revisit does not register, because the detector would not run on it.
std::optional<Example> MakeExample(const RevisitExample& revisit) {
  const WithoutIpp without_ipp;

  const auto frame_of = [](const cv::Mat3b& image) {
    return MakeFrame({image, Camera::FromFov(image.size(), kFovDegrees)});
  };
  Records<StoredView> stored;
  stored.held.reserve(revisit.recording.size());
  for (const Rgbd& view : revisit.recording) {
    stored.held.push_back(
        Store(MakeView(frame_of(view.image)), ResampleMeasured(view.depth_m, kViewGrid.size())));
  }
  std::vector<int> pairs(stored.size());
  std::iota(pairs.begin(), pairs.end(), 0);
  const Frame frame = frame_of(revisit.image);
  const View query = MakeView(frame);
  const std::vector<RegisteredView> views = Register(query, stored, pairs);
  if (views.empty()) return std::nullopt;
  const Prior prior = Combine(views, Blur(FillHoles(Unpack(stored.held[views[0].pair].depth)), 4));
  const Matrix tokens = CompareWithRecording(frame, query, views, stored, prior).tokens;
  return Example{(tokens * Example::kLevels).array().rint().max(-127).min(127).cast<int8_t>(),
                 Shares(revisit.changed), Shares(revisit.removed)};
}

// Flips an example for augmentation, which is valid because no feature of a Comparison depends on
// direction.
Example Flipped(const Example& example, bool mirror, bool flip_vertically) {
  const auto opposite = [&](Grid grid, int cell) {
    const auto [x, y] = grid.Cell(cell);
    return (flip_vertically ? grid.height - 1 - y : y) * grid.width +
           (mirror ? grid.width - 1 - x : x);
  };
  constexpr Grid kToken{kCellSide, kCellSide};
  std::array<int, kChangeInputs> columns{};
  for (int i = 0; i < kChangeInputs; ++i)
    columns[i] = i - i % kToken.cells() + opposite(kToken, i % kToken.cells());
  Example flipped{example.tokens, example.changed.clone(), example.removed.clone()};
  for (int token = 0; token < kChangeTokens.cells(); ++token)
    flipped.tokens.row(token) = example.tokens.row(opposite(kChangeTokens, token))(columns);
  for (cv::Mat1f plane : {flipped.changed, flipped.removed}) {
    if (mirror) cv::flip(plane, plane, 1);
    if (flip_vertically) cv::flip(plane, plane, 0);
  }
  return flipped;
}

// Trains a decoder to predict the log odds of `truth`, with cross-entropy weighted by `weights`.
Decoder FitLogOdds(const std::vector<const Example*>& examples, int draws,
                   cv::Mat1f Example::* truth,
                   const std::function<Eigen::ArrayXf(const Example&)>& weights) {
  Decoder decoder = RandomDecoder(PlainDecoder(kChangeInputs), 0);
  RunAdam({draws, kRate}, decoder, [&](int draw, Decoder& gradient) {
    cv::RNG random = SeededRandom(draw);
    const int flips = random(4);
    const Example example = Flipped(*examples[random(examples.size())], flips % 2 == 1, flips >= 2);
    const Matrix tokens = example.Tokens();
    Decoder::LayerInputs seen;
    const cv::Mat1f gradients =
        PixelShuffle(decoder.Run(tokens, kChangeTokens, seen), kChangeTokens);
    Flat(gradients) =
        (Flat(gradients).max(-15.0f).logistic() - Flat(example.*truth)) * weights(example);
    BackPropagate(decoder, tokens, kChangeTokens, seen, PixelUnshuffle(gradients, kChangeTokens),
                  gradient);
  });
  return decoder;
}

// Gives more weight to the cells of a small change, which matters as much as a large change.
Eigen::ArrayXf ChangedWeights(const Example& example) {
  const float boost = std::clamp(0.06f / (Flat(example.changed).mean() + 1e-6f), 1.0f, 3.0f);
  return 1 + (boost - 1) * Flat(example.changed);
}

Eigen::ArrayXf RemovedWeights(const Example& example) {
  return Flat(example.changed).floor() / std::sqrt(Flat(example.changed).mean());
}

void PrintScores(const ChangeDetector& detector, const std::vector<const Example*>& examples,
                 int kind, std::string_view name) {
  double overlap = 0;
  double right_kind = 0;
  double false_share = 0;
  int changed = 0;
  int found = 0;
  int unchanged = 0;
  for (const Example* example : examples) {
    if (example->kind != kind) continue;
    const SceneChanges changes = DetectChanges(detector, {.tokens = example->Tokens()});
    const cv::Mat1b truth = example->changed > 0.5;
    const cv::Mat1b mask =
        changes.empty() ? cv::Mat1b(truth & 0) : cv::Mat1b(changes.added | changes.removed);
    if (!cv::hasNonZero(truth)) {
      ++unchanged;
      false_share += cv::mean(mask)[0] / 255;
    } else if (cv::mean(truth)[0] / 255 >= 0.01) {
      ++changed;
      overlap += 1.0 * cv::countNonZero(mask & truth) / cv::countNonZero(mask | truth);
      if (2 * cv::countNonZero(mask & truth) < cv::countNonZero(truth)) continue;
      ++found;
      right_kind += cv::mean(changes.removed == (example->removed > 0.5), mask & truth)[0] / 255;
    }
  }
  absl::PrintF(
      "%s: of %d changed, %.3f found, IoU %.3f, %.3f of the right kind; %.4f flagged in %d "
      "unchanged\n",
      name, changed, 1.0 * found / changed, overlap / changed, right_kind / found,
      false_share / unchanged, unchanged);
}

absl::Status MakeDetector(const Flags& flags) {
  ASSIGN_OR_RETURN(const Sequence photographs, ReadSequence(flags.photographs));
  ASSIGN_OR_RETURN(const Sequence video, ReadSequence(flags.video));
  constexpr auto kKinds = std::to_array<std::string_view>({"rooms", "photographs", "video"});
  const Workers workers{.show_progress = true};
  std::vector<std::optional<Example>> examples(flags.examples);
  workers.Run("Revisiting", examples.size(), [&](int i) {
    cv::RNG random = SeededRandom(i);
    const int kind = i % kKinds.size();
    const auto revisit = [&] {
      if (kind == 0) return RevisitRoom(photographs, random);
      return kind == 1 ? RevisitPhotograph(photographs, photographs, random)
                       : RevisitFrame(video, photographs, random);
    };
    examples[i] = MakeExample(revisit());
    if (examples[i]) examples[i]->kind = kind;
  });
  std::vector<const Example*> all;
  std::vector<const Example*> changed;
  std::vector<const Example*> held_out;
  for (int i = 0; i < examples.size(); ++i) {
    const std::optional<Example>& example = examples[i];
    if (!example) continue;
    (i % kHoldOutEvery == 0 ? held_out : all).push_back(&*example);
    if (i % kHoldOutEvery != 0 && Flat(example->changed).sum() >= 8) changed.push_back(&*example);
  }
  if (changed.empty()) return absl::InvalidArgumentError("no changed revisit registered");

  ChangeDetector detector;
  workers.Run("Learning", 2, [&](int network) {
    if (network == 0) {
      detector.changed = FitLogOdds(all, flags.draws, &Example::changed, ChangedWeights);
    } else {
      detector.removed = FitLogOdds(changed, flags.draws / 4, &Example::removed, RemovedWeights);
    }
  });
  for (int kind = 0; kind < kKinds.size(); ++kind)
    PrintScores(detector, held_out, kind, kKinds[kind]);

  TensorWriter writer(Precision::kHalf);
  detector.Visit(writer);
  std::ostringstream bytes;
  writer.Write(bytes);
  return WriteFile(flags.out, bytes.str());
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  fathom::Flags flags;
  CLI::App app("Makes the detector of changed places.", "fathom-make-change-detector");
  app.add_option("PHOTOGRAPHS", flags.photographs, "A data set of many places")->required();
  app.add_option("VIDEO", flags.video, "A data set of consecutive frames of a still scene")
      ->required();
  app.add_option("--out", flags.out, "The file to write")->required();
  app.add_option("--examples", flags.examples, "Revisits to make")->capture_default_str();
  app.add_option("--draws", flags.draws, "Examples to draw in training")->capture_default_str();
  return fathom::RunProgram(app, argc, argv, [&] { return fathom::MakeDetector(flags); });
}
