// Median times on one core, in milliseconds and in decodes. Every job runs in turn on each image,
// so a machine whose speed drifts changes no ratio.
#include <opencv2/features2d.hpp>
#include <opencv2/ximgproc.hpp>

#include "bench/timings.h"
#include "client/client.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "engine/refine/segmentation.h"
#include "engine/refine/weighted_median.h"
#include "engine/simd/filter.h"
#include "engine/simd/interpolate.h"
#include "program/flags.h"
#include "program/run.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

struct Flags {
  fs::path models;
  fs::path images;
  fs::path unit_images;
  std::string server;
  int width = 0;
  int count = 300;
  bool peers = false;
};

absl::Status TimeRequest(const Model& model, const Client& client, Method method,
                         const std::string& image, Timings& timings) {
  absl::StatusOr<Estimate> estimate;
  const double library =
      Timings::Time([&] { estimate = EstimateDepth(model, image, {.method = method}); });
  RETURN_IF_ERROR(estimate.status());
  v1::EstimateDepthRequest request;
  request.set_image(image);
  request.set_method(ToProto(method));
  absl::Status status;
  const double remote = Timings::Time([&] { status = client.Estimate(request).status(); });

  const auto& stages = estimate->times.seconds();
  const std::string_view kind =
      stages[static_cast<int>(Stage::kRegister)] > 0 ? ", registration ran" : "";
  timings.Add(absl::StrCat(Name(method), ": gRPC", kind), remote);
  timings.Add(absl::StrCat(Name(method), ": library", kind), library);
  for (int stage = 0; stage < stages.size(); ++stage) {
    if (stages[stage] > 0)
      timings.Add(absl::StrCat(Name(method), ":   ", kStageNames[stage]), stages[stage]);
  }
  return status;
}

void TimePeers(const Frame& frame, Timings& timings) {
  cv::Mat result;
  std::vector<cv::KeyPoint> keypoints;
  timings.Add("SIFT, ours", Timings::Time([&] { FindSiftFeatures(frame.grey, 288); }));
  timings.Add("SIFT, OpenCV", Timings::Time([&] {
                cv::SIFT::create(288)->detectAndCompute(frame.grey, {}, keypoints, result);
              }));
  const cv::Mat1f values = PoolCells(cv::Mat1f(frame.grey), kCoarseGrid.size());
  timings.Add("weighted median, ours",
              Timings::Time([&] { WeightedMedian(values, frame.colour); }));
  timings.Add("weighted median, OpenCV", Timings::Time([&] {
                cv::ximgproc::weightedMedianFilter(
                    frame.colour, ResizePlane(values, kFrameGrid.size()), result, 7);
              }));
  timings.Add("segmentation, ours", Timings::Time([&] { Segment(frame.colour); }));
  timings.Add("segmentation, OpenCV", Timings::Time([&] {
                cv::ximgproc::segmentation::createGraphSegmentation()->processImage(frame.colour,
                                                                                    result);
              }));
}

absl::Status Measure(const Flags& flags) {
  const Client client = Client::Connect(flags.server);
  ASSIGN_OR_RETURN(const v1::GetModelInfoResponse info, client.ModelInfo());
  ASSIGN_OR_RETURN(const Model model, LoadVersion(flags.models, info.model_version()));
  ASSIGN_OR_RETURN(const auto units, Resaved(flags.unit_images, 1000, 0));
  ASSIGN_OR_RETURN(const auto images, Resaved(flags.images, flags.count, flags.width));
  Timings timings;
  for (size_t i = 0; i < images.size(); ++i) {
    for (size_t unit = i; unit < units.size(); unit += images.size())
      timings.Add(kUnit, TimeDecode(units[unit]));
    const std::string& image = images[i];
    timings.Add("cv::imdecode of these images", TimeDecode(image));
    for (const Method method : MethodsOf(model)) {
      RETURN_IF_ERROR(TimeRequest(model, client, method, image, timings));
    }
    if (flags.peers && i % 10 == 0) TimePeers(DecodeFrame(image).value(), timings);
  }
  timings.Print();
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app("Times requests and their stages.", "fathom-speed");
  app.add_option("IMAGES", flags.images, "A folder of photographs")->required();
  app.add_option("--unit", flags.unit_images, "The photographs that define one decode")->required();
  app.add_option("--models", flags.models)->required();
  app.add_option("--server", flags.server, "A server of the same models")->required();
  app.add_option("--width", flags.width, "Resize the photographs first");
  app.add_option("--count", flags.count, "The most photographs to use");
  app.add_flag("--peers", flags.peers, "Also time our kernels beside OpenCV's");
  return RunProgram(app, argc, argv, [&] { return Measure(flags); });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
