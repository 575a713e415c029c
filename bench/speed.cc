// Times requests and their stages through the library and gRPC, and our kernels against OpenCV's.
#include <opencv2/features2d.hpp>
#include <opencv2/ximgproc.hpp>

#include "bench/timings.h"
#include "client/client.h"
#include "common/flags.h"
#include "common/run.h"
#include "engine/base/grids.h"
#include "engine/base/parallel.h"
#include "engine/estimator.h"
#include "engine/model/parameters.h"
#include "engine/model/store.h"
#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "engine/stages/rectify/frame.h"
#include "engine/stages/refine/segmentation.h"
#include "engine/stages/refine/weighted_median.h"
#include "engine/stages/register/sift.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

struct Flags {
  fs::path models;
  fs::path images;
  fs::path unit_images;
  std::string server;
  int count = 60;
  bool kernels = false;
};

void TimeRequest(const Model& model, const Client& client, Method method, Quality quality,
                 const std::string& image, Timings& timings) {
  v1::EstimateDepthRequest request;
  request.set_image(image);
  request.set_method(kApiMethods.ToProto(method));
  request.set_quality(kApiQualities.ToProto(quality));
  Estimate estimate{};
  const double library = SecondsOf([&] {
    estimate = EstimateDepth(model, image, {.method = method, .quality = quality}).value();
  });
  const double remote = SecondsOf([&] { std::ignore = client.Estimate(request).value(); });

  const auto& stages = estimate.times.seconds();
  const std::string name(kCalibrationNames[CalibrationIndex(method, quality)]);
  const std::string kind =
      stages[static_cast<int>(Stage::kRegister)] > 0 ? ", where registration runs" : "";
  timings.Add("library" + kind, name, library);
  timings.Add("gRPC" + kind, name, remote);
  timings.Add("gRPC less library", name, remote - library);
  for (int stage = 0; stage < stages.size(); ++stage) {
    if (stages[stage] > 0) timings.Add(std::string(kStageNames[stage]), name, stages[stage]);
  }
}

// Times a lone request on one thread, and then on every core.
void TimeSpreading(const Model& model, const std::vector<std::string>& images, Timings& timings) {
  for (const Method method : MethodsOf(model)) {
    for (const Quality quality : QualitiesOf(method)) {
      const std::string name(kCalibrationNames[CalibrationIndex(method, quality)]);
      for (const std::string& image : images) {
        timings.TimeDecodes(2);
        for (const int threads : {1, AvailableCpus()}) {
          const EstimateOptions options{.method = method, .quality = quality, .threads = threads};
          timings.Time(absl::StrCat("library, threads: ", threads), name,
                       [&] { std::ignore = EstimateDepth(model, image, options).value(); });
        }
      }
    }
  }
  timings.Print();
}

// Times what evidence and a distorted lens add to a request. The evidence is the model's own depth.
void TimeEvidence(const Model& model, const std::string& image, Timings& timings) {
  const Estimate plain = EstimateDepth(model, image).value();
  const cv::Mat1f depth_m = ResizePlane(plain.depth_m, plain.image_size);
  const auto time = [&](const std::string& name, const EstimateOptions& options) {
    const auto stages = EstimateDepth(model, image, options).value().times.seconds();
    double added = 0;
    for (const Stage stage : {Stage::kRectify, Stage::kJudge, Stage::kAlign})
      added += stages[static_cast<int>(stage)] - plain.times.seconds()[static_cast<int>(stage)];
    timings.Add("added", name, added);
  };
  cv::RNG random(1);
  EstimateOptions options;
  for (const int count : {1, 20, 500}) {
    while (options.measurements.points.size() < count) {
      const cv::Point at(random(depth_m.cols), random(depth_m.rows));
      options.measurements.points.push_back({at, depth_m(at)});
    }
    time(absl::StrCat(count, " points"), options);
  }
  time("a full map", {.measurements = {depth_m}});
  time("a camera's height", {.fov_degrees = 63, .measurements = {.camera_height_m = 1.4f}});
  const cv::Size size = plain.image_size;
  time("a barrel lens", {.calibration = CameraCalibration{{0.8 * size.width, 0.8 * size.width,
                                                           size.width / 2.0, size.height / 2.0},
                                                          size,
                                                          {LensModel::kBrownConrady, {-0.3}}}});
}

void TimeKernels(const Frame& frame, Timings& timings) {
  cv::Mat result;
  std::vector<cv::KeyPoint> keypoints;
  timings.Time("SIFT", "ours", [&] { FindSiftFeatures(frame.grey, 288); });
  timings.Time("SIFT", "OpenCV",
               [&] { cv::SIFT::create(288)->detectAndCompute(frame.grey, {}, keypoints, result); });
  const cv::Mat1f values = PoolCells(cv::Mat1f(frame.grey), kCoarseGrid.size());
  timings.Time("weighted median", "ours", [&] { WeightedMedian(values, frame.colour); });
  timings.Time("weighted median", "OpenCV", [&] {
    cv::ximgproc::weightedMedianFilter(frame.colour, ResizePlane(values, kFrameGrid.size()), result,
                                       7);
  });
  timings.Time("segmentation", "ours", [&] { Segment(frame.colour); });
  timings.Time("segmentation", "OpenCV", [&] {
    cv::ximgproc::segmentation::createGraphSegmentation()->processImage(frame.colour, result);
  });
}

absl::Status Measure(const Flags& flags) {
  ASSIGN_OR_RETURN(const Model model, LoadVersion(flags.models, 1));
  const std::vector<std::string> images = ReencodedJpegs(flags.images, flags.count);
  Timings timings(flags.unit_images);
  if (flags.server.empty()) {
    TimeSpreading(model, images, timings);
    return absl::OkStatus();
  }
  const Client client = Client::Connect(flags.server);
  // A server mostly runs one method, so the methods are timed one after another, not interleaved.
  for (const Method method : MethodsOf(model)) {
    for (const Quality quality : QualitiesOf(method)) {
      for (const std::string& image : images) {
        timings.TimeDecodes(2);
        TimeRequest(model, client, method, quality, image, timings);
      }
    }
  }
  timings.Print();
  for (const std::string& image : images) {
    timings.TimeDecodes(2);
    TimeEvidence(model, image, timings);
  }
  timings.Print();
  if (!flags.kernels) return absl::OkStatus();
  for (size_t i = 0; i < images.size(); i += 8)
    TimeKernels(DecodeFrame(images[i]).value(), timings);
  timings.Print();
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app("Times requests and their stages.", "fathom-speed");
  app.add_option("IMAGES", flags.images, "A folder of photographs")->required();
  app.add_option("--unit", flags.unit_images, "The photographs that define one decode")->required();
  app.add_option("--models", flags.models, "A store whose version 1 is used")->required();
  app.add_option("--server", flags.server,
                 "A server of the same models; without one, idle cores are timed");
  app.add_option("--count", flags.count, "The most photographs to use");
  app.add_flag("--kernels", flags.kernels, "Also time our kernels beside OpenCV's");
  return RunProgram(app, argc, argv, [&] { return Measure(flags); });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
