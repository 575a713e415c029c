// Times stereo rendering and streams, and measures how temporal smoothing and key frames affect
// depth.
#include <opencv2/imgproc.hpp>

#include <absl/strings/str_format.h>
#include <opencv2/imgcodecs.hpp>

#include "bench/timings.h"
#include "common/flags.h"
#include "common/run.h"
#include "engine/base/grids.h"
#include "engine/base/statistics.h"
#include "engine/dataset/pair.h"
#include "engine/dataset/scores.h"
#include "engine/model/store.h"
#include "engine/rooms/render.h"
#include "engine/simd/interpolate.h"
#include "engine/simd/matrix.h"
#include "engine/simd/resize.h"
#include "engine/stream/depth_stream.h"
#include "starter/starter.h"

namespace fathom {
namespace {

constexpr StreamOptions kFrameByFrame{.steady = false, .key_interval = 1};

Image ImageOf(const cv::Mat3b& pixels) { return {pixels, {pixels.size()}}; }

double LogDifference(const cv::Mat1f& a, const cv::Mat1f& b) {
  return (Flat(a) / Flat(b)).log().abs().mean();
}

// Marks the pixels within 4 of where depth jumps by a tenth.
cv::Mat1b NearOutlines(const cv::Mat1f& depth_m) {
  cv::Mat1f jumps;
  cv::morphologyEx(depth_m, jumps, cv::MORPH_GRADIENT, cv::Mat1b::ones(2, 2));
  cv::Mat1b near;
  cv::dilate(jumps > 0.1 * depth_m, near, cv::Mat1b::ones(9, 9));
  return near;
}

// Compares a synthesised eye view with a true rendering from that eye. The default strength and
// convergence determine the baseline between the eyes and the horizontal shift of their views.
void MeasureTrueViews() {
  std::vector<double> decibels;
  std::vector<double> at_outlines;
  for (int seed = 1000; seed < 1020; ++seed) {
    const Room room = MakeRoom(seed);
    const Viewpoint viewpoint = MakeViewpoint(room, seed);
    const Rendering middle = Render(room, viewpoint);
    double near_m = 0;
    double far_m = 0;
    cv::minMaxLoc(middle.depth_m, &near_m, &far_m);
    const double pixels_per_dioptre = 0.01 * viewpoint.size.width / (1 / near_m - 1 / far_m);
    const double slide = std::ceil(pixels_per_dioptre / far_m);
    const cv::Mat3b pair = RenderStereo(
        {.image = middle.image,
         .depth_m = middle.depth_m,
         .range = ViewRange(near_m, far_m),
         .exact = true},
        {.convergence = (slide - pixels_per_dioptre / far_m) / (0.01 * viewpoint.size.width)});
    const Rendering truth =
        Render(room, Sidestep(viewpoint, -pixels_per_dioptre / FocalPixels(viewpoint.size.width,
                                                                           viewpoint.fov_degrees)));
    const cv::Range shared(slide, truth.image.cols);
    const cv::Mat3b eye = pair.colRange(0, shared.size());
    decibels.push_back(cv::PSNR(eye, truth.image.colRange(shared)));
    const cv::Mat1b outlines = NearOutlines(truth.depth_m).colRange(shared);
    const double error = cv::norm(eye, truth.image.colRange(shared), cv::NORM_L2SQR, outlines);
    if (error > 0)
      at_outlines.push_back(10 * std::log10(3 * 255.0 * 255 * cv::countNonZero(outlines) / error));
  }
  std::cout << absl::StrFormat(
      "PSNR against the true view, in 20 rooms: median %.1f dB, least %.1f; near outlines, %.1f\n",
      Quantile(decibels, 0.5), Quantile(decibels, 0), Quantile(at_outlines, 0.5));
}

void TimeRendering(const Model& model, const fs::path& folder) {
  Timings timings(folder);
  for (const std::string& photo : ReencodedJpegs(folder, 20)) {
    timings.TimeDecodes(15);
    const Image image = ImageOf(ResizeImage(DecodeImage(photo)->pixels, {1920, 1080}));
    const Scene scene = DepthStream(model, {}).Next(image).scene;
    for (int index = 0; index < kLayoutNames.size(); ++index) {
      const auto layout = static_cast<Layout>(index);
      const std::string name(kLayoutNames[index]);
      const cv::Mat3b out = cv::Mat3b::zeros(StereoSize(image.size(), layout));
      timings.Time("1080p, into memory in use", name,
                   [&] { RenderStereoInto(scene, {layout}, out); });
      timings.Time("1080p, into fresh memory", name, [&] { RenderStereo(scene, {layout}); });
    }
  }
  timings.Print();
}

double Flicker(const Model& model, Method method, const StreamOptions& options,
               const cv::Mat3b& still, double noise) {
  constexpr int kFrames = 24;
  DepthStream stream(model, {.method = method}, options);
  cv::RNG random(1);
  cv::Mat1f before;
  double sum = 0;
  for (int i = 0; i < kFrames; ++i) {
    cv::Mat3s grain(still.size());
    random.fill(grain, cv::RNG::NORMAL, 0, noise);
    cv::Mat3b frame;
    cv::add(still, grain, frame, cv::noArray(), CV_8U);
    const cv::Mat1f depth = stream.Next(ImageOf(frame)).estimate.depth_m;
    if (i > 0) sum += LogDifference(depth, before) / (kFrames - 1);
    before = depth;
  }
  return sum;
}

void MeasureFlicker(const Model& model, const std::vector<std::string>& photos) {
  for (const double noise : {2, 8}) {
    for (const Method method : MethodsOf(model)) {
      std::vector<double> ratios;
      for (int i = 0; i < photos.size(); i += 100) {
        const cv::Mat3b still = DecodeImage(photos[i])->pixels;
        ratios.push_back(Flicker(model, method, {}, still, noise) /
                         Flicker(model, method, kFrameByFrame, still, noise));
      }
      std::cout << absl::StrFormat(
          "flicker over frame by frame, noise %g, %-9s median %.2f, most %.2f\n", noise,
          Name(method), Quantile(ratios, 0.5), Quantile(ratios, 1));
    }
  }
}

// Streams `frames` under each of `choices`, and scores the depth against `truths` or, if that is
// empty, against the first choice's result. `rescale` scales each frame to its truth's mean.
void Play(const Model& model, Method method, const std::vector<Image>& frames,
          std::vector<cv::Mat1f> truths, const std::vector<StreamOptions>& choices, bool rescale) {
  for (const StreamOptions& options : choices) {
    DepthStream stream(model, {.method = method}, options);
    std::vector<Scores> scores;
    int keys = 0;
    double seconds = 0;
    for (int i = 0; i < frames.size(); ++i) {
      cv::Mat1f depth;
      seconds += SecondsOf([&] {
        const StreamedFrame frame = stream.Next(frames[i]);
        depth = frame.estimate.depth_m;
        keys += frame.key;
      });
      if (i == truths.size()) truths.push_back(ResizePlane(depth, kFrameGrid.size()));
      if (rescale) depth = depth * (cv::mean(truths[i])[0] / cv::mean(depth)[0]);
      scores.push_back(Score(depth, truths[i]).value());
    }
    std::cout << absl::StrFormat(
        "%-9s %-8s key interval %2d: AbsRel %.5f, %3d%% key frames, %.1f ms a frame\n",
        Name(method), options.steady ? "steady" : "unsteady", options.key_interval,
        Average(scores).abs_rel, 100 * keys / frames.size(), 1e3 * seconds / frames.size());
  }
}

void MeasureKeyFrames(const Model& model, const fs::path& folder) {
  const std::vector<StreamOptions> choices = {
      kFrameByFrame, {.key_interval = 1}, {.key_interval = 3}, {}};
  std::vector<Image> frames;
  std::vector<cv::Mat1f> truths;
  for (int seed = 1000; seed < 1006; ++seed) {
    const Room room = MakeRoom(seed);
    Viewpoint viewpoint = MakeViewpoint(room, seed);
    for (int i = 0; i < 24; ++i) {
      viewpoint = Sidestep(viewpoint, 0.01f);
      viewpoint.position[2] += 0.015f;
      viewpoint.yaw_degrees -= 0.4f;
      const Rendering rendering = Render(room, viewpoint);
      frames.push_back(ImageOf(rendering.image));
      truths.push_back(rendering.depth_m);
    }
  }
  std::cout << "Walks through rendered rooms, against the truth:\n";
  Play(model, Method::kAccurate, frames, truths, choices, /*rescale=*/true);
  frames.clear();
  for (const fs::path& file : ListFiles(folder).files) frames.push_back(ImageOf(cv::imread(file)));
  std::cout << "The clip, against the first line:\n";
  Play(model, Method::kAccurate, frames, {}, choices, /*rescale=*/true);
}

absl::Status PlayRecording(const fs::path& folder, const fs::path& models) {
  ASSIGN_OR_RETURN(const Model model, LoadVersion(models, 1));
  ASSIGN_OR_RETURN(const Dataset dataset, OpenDataset(folder));
  std::vector<Image> frames;
  std::vector<cv::Mat1f> truths;
  for (const PairFiles& files : dataset.pairs) {
    ASSIGN_OR_RETURN(const Pair pair, ReadPair(files, {}));
    frames.push_back(DecodeImage(pair.image_file).value());
    truths.push_back(pair.depth_m);
  }
  for (const Method method : MethodsOf(model))
    Play(model, method, frames, truths, {kFrameByFrame, {}}, /*rescale=*/false);
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  fs::path photos;
  fs::path frames;
  fs::path recording;
  fs::path models;
  CLI::App app("Measures stereo rendering and streams.", "fathom-motion");
  app.add_option("--photos", photos,
                 "Those that define one decode: times rendering, and measures flicker");
  app.add_option("--frames", frames, "A clip as images: measures what key frames cost");
  app.add_option("--recording", recording, "A data set to play as a stream")
      ->needs(app.add_option("--models", models));
  return RunProgram(app, argc, argv, [&]() -> absl::Status {
    if (!recording.empty()) return PlayRecording(recording, models);
    ASSIGN_OR_RETURN(const Model model, LoadStarter());
    if (!photos.empty()) {
      MeasureTrueViews();
      TimeRendering(model, photos);
      MeasureFlicker(model, ReencodedJpegs(photos));
    }
    if (!frames.empty()) MeasureKeyFrames(model, frames);
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
