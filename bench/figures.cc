// Draws the figures of the docs, which show each stage on a rendered room.
#include <iostream>
#include <ranges>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "common/run.h"
#include "engine/io/formats/preview.h"
#include "engine/model/store.h"
#include "engine/pipeline.h"
#include "engine/rooms/render.h"
#include "engine/stages/describe/binary_patterns.h"
#include "engine/stages/describe/gabor.h"
#include "engine/stages/refine/segmentation.h"
#include "starter/starter.h"

namespace fathom {
namespace {

using Panels = std::vector<std::pair<std::string, cv::Mat>>;

cv::Mat Heat(const cv::Mat& values) {
  cv::Mat levels;
  cv::normalize(values, levels, 0, 255, cv::NORM_MINMAX, CV_8U);
  cv::applyColorMap(levels, levels, cv::COLORMAP_INFERNO);
  return levels;
}

void Save(const Panels& panels, const fs::path& path, cv::Size size = {240, 180}) {
  std::vector<cv::Mat> row;
  for (const auto& [title, picture] : panels) {
    cv::Mat panel;
    cv::resize(picture, panel, size, 0, 0,
               picture.cols > size.width ? cv::INTER_AREA : cv::INTER_NEAREST);
    if (panel.channels() == 1) cv::cvtColor(panel, panel, cv::COLOR_GRAY2BGR);
    cv::copyMakeBorder(panel, panel, 0, 24, 2, 2, cv::BORDER_CONSTANT, cv::Scalar::all(255));
    cv::putText(panel, title, {4, size.height + 17}, cv::FONT_HERSHEY_SIMPLEX, 0.45, {}, 1,
                cv::LINE_AA);
    row.push_back(panel);
  }
  cv::Mat strip;
  cv::hconcat(row, strip);
  cv::imwrite(path, strip, {cv::IMWRITE_JPEG_QUALITY, 85});
}

struct Subject {
  Subject(int seed, bool revisit) {
    Room room = MakeRoom(seed);
    Viewpoint viewpoint = MakeViewpoint(room, 1000L * seed);
    if (revisit) Revisit(room, viewpoint, 1000L * seed);
    const Rendering rendering = Render(room, viewpoint);
    frame = MakeFrame({rendering.image, {viewpoint.size}});
    truth_m = rendering.depth_m;
    range = RangeOf(rendering.depth_m);
    truth = Colourise(rendering.depth_m, range);
  }

  cv::Mat Depth(const cv::Mat1f& log_depth) const { return Colourise(ToMetres(log_depth), range); }
  cv::Mat Patches(const Eigen::VectorXf& log_depth) const {
    return Depth(AsPlane(log_depth, kPatchGrid));
  }

  Frame frame;
  ViewRange range{};
  cv::Mat1f truth_m;
  cv::Mat truth;
};

cv::Mat Outlines(const Frame& frame, int level) {
  const Segmentation segmentation = Segment(frame.colour);
  const auto region = [&](int y, int x) {
    return segmentation.levels[level][segmentation.superpixels(y, x)];
  };
  cv::Mat3b drawn = frame.colour.clone();
  for (int y = 1; y < drawn.rows; ++y) {
    for (int x = 1; x < drawn.cols; ++x) {
      if (region(y, x) != region(y - 1, x) || region(y, x) != region(y, x - 1))
        drawn(y, x) = {255, 255, 255};
    }
  }
  return drawn;
}

void DrawNewPlace(const ModelParameters& model, const fs::path& out) {
  const Subject room(9003, false);
  const Frame& frame = room.frame;
  const TracedEstimate fast = EstimateFrame(model, frame, {.uncertainty = true});
  const Trace& trace = fast.trace;
  const Pyramid pyramid(frame.grey);
  Save({{"photograph", frame.colour},
        {"gradients (HOG, SURF)", Heat(GradientOf(pyramid.linear[0]).magnitude)},
        {"binary patterns (LBP)", BinaryPatterns(pyramid.bytes)},
        {"one Gabor filter (GIST)",
         Heat(GaborEnergies(pyramid.logarithmic[0] - cv::mean(pyramid.logarithmic[0]), 1.6f,
                            0.3f)[0])}},
       out / "describe.jpg");

  Panels retrieved = {{"photograph", frame.colour}};
  for (const Neighbour& neighbour : trace.neighbours | std::views::take(3)) {
    cv::Mat1b grey = GreyOf(*model.views.At(PairOf(neighbour.entry)));
    if (IsMirrored(neighbour.entry)) cv::flip(grey, grey, 1);
    retrieved.emplace_back(cv::format("neighbour, weight %.0f%%", 100 * neighbour.weight), grey);
  }
  Save(retrieved, out / "retrieve.jpg");
  Save({{"truth", room.truth},
        {"fused", room.Depth(trace.fusion.log_depth)},
        {"spread", Heat(trace.fusion.spread)}},
       out / "fuse.jpg");

  const Cues cues = MeasureCues(frame);
  const auto cue = [&](int index, int column) {
    return Heat(AsPlane(cues[index].col(column), kPatchGrid));
  };
  Save({{"texture: entropy", cue(0, 257)},
        {"blur", cue(1, 0)},
        {"colour: lightness", cue(2, 3)},
        {"structure: vertical edges", cue(3, 0)}},
       out / "cues.jpg");
  const Level0 level0 = trace.level0.value_or(Level0());
  Save({{"level 0: texture", room.Patches(level0.cue_predictions.col(0))},
        {"level 0: regression", room.Patches(level0.regressed)},
        {"level 1: stack",
         room.Depth(EstimateFrame(model, frame, {Method::kStack}).trace.unregistered)},
        {"level 1: fast", room.Depth(trace.unregistered)}},
       out / "stack.jpg");
  Save({{"segments, fifth level", Outlines(frame, 4)},
        {"transfer: segment means",
         room.Depth(EstimateFrame(model, frame, {Method::kTransfer}).trace.log_depth)},
        {"fast: weighted median", room.Depth(trace.log_depth)},
        {"truth", room.truth}},
       out / "refine.jpg");
  Save({{"photograph", frame.colour},
        {"estimate", room.Depth(trace.log_depth)},
        {"truth", room.truth},
        {"uncertainty", Heat(fast.uncertainty)}},
       out / "judge.jpg");
}

void DrawRevisit(const ModelParameters& model, const fs::path& out) {
  const Subject room(7, true);
  const Trace trace = EstimateFrame(model, room.frame, {}).trace;
  Save({{"recorded", Subject(7, false).frame.colour},
        {"0.5 m away, other light", room.frame.colour},
        {"registered", room.Depth(trace.log_depth)},
        {"truth", room.truth}},
       out / "register.jpg");
  Save({{"a rendered room", room.frame.image.pixels},
        {"its estimated depth: red is near", room.Depth(trace.log_depth)}},
       out / "room.jpg", {400, 300});
}

// Every map has the truth's colours, so a wrong scale shows.
absl::Status DrawEvidence(const fs::path& out) {
  ASSIGN_OR_RETURN(const Model starter, LoadStarter());
  const Subject room(9003, false);
  const auto given = [&](const Measurements& measurements) {
    return Colourise(
        EstimateImage(starter, room.frame.image, {.measurements = measurements}).depth_m,
        room.range);
  };
  const auto points = [&](int count) {
    Measurements measurements;
    cv::RNG random(1);
    for (int i = 0; i < count; ++i) {
      const cv::Point at(random(room.truth_m.cols), random(room.truth_m.rows));
      measurements.points.push_back({at, room.truth_m(at)});
    }
    return given(measurements);
  };
  Save({{"photograph", room.frame.colour},
        {"no evidence", given({})},
        {"1 point", points(1)},
        {"100 points", points(100)},
        {"truth", room.truth}},
       out / "evidence.jpg", {192, 144});
  return absl::OkStatus();
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) {
  fathom::PrepareProcess();
  const auto model = argc == 3 ? fathom::LoadVersion(argv[1], 1)
                               : absl::InvalidArgumentError("usage: fathom-figures MODELS OUT");
  if (!model.ok()) {
    std::cerr << model.status().message() << "\n";
    return 1;
  }
  fathom::DrawNewPlace(*model->parameters, argv[2]);
  fathom::DrawRevisit(*model->parameters, argv[2]);
  const absl::Status drawn = fathom::DrawEvidence(argv[2]);
  if (!drawn.ok()) std::cerr << drawn.message() << "\n";
  return drawn.ok() ? 0 : 1;
}
