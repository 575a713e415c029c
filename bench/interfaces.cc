// Times the library, gRPC and the command line, for each image size and input or output format.

#include <CLI/CLI.hpp>
#include <opencv2/imgcodecs.hpp>

#include "bench/timings.h"
#include "client/client.h"
#include "common/run.h"
#include "engine/base/bytes.h"
#include "engine/estimator.h"
#include "engine/model/store.h"
#include "engine/stream/depth_stream.h"
#include "proto/conversions.h"
#include "tests/support/process.h"

namespace fathom {
namespace {

struct Flags {
  std::vector<fs::path> pictures;
  fs::path unit_images;
  fs::path models;
  std::string server;
  fs::path work;
};

class Bench {
 public:
  explicit Bench(const Flags& flags) : flags_(flags), timings_(flags.unit_images) {}

  void Run() {
    for (int round = 0; round < 5; ++round)
      timings_.Time("loading the model", "library",
                    [&] { std::ignore = LoadVersion(flags_.models, 1).value(); });
    timings_.Print();
    ForEachPicture("", [&](const Picture& picture) { TimeMethods(picture); });
    ForEachPicture(".jpg", [&](const Picture& picture) { TimeOutputs(picture); });
    ForEachPicture(".jpg", [&](const Picture& picture) { TimeStream(picture); });
  }

 private:
  struct Picture {
    fs::path path;
    std::string name;
    std::string bytes;
    cv::Mat3b pixels;
  };

  // Calls `time` on each picture with this extension, and repeats it for small pictures.
  void ForEachPicture(std::string_view extension, absl::FunctionRef<void(const Picture&)> time) {
    for (const fs::path& path : flags_.pictures) {
      if (!path.string().ends_with(extension)) continue;
      const std::string bytes = ReadFile(path).value();
      const Picture picture{path, path.filename(), bytes, DecodeImage(bytes).value().pixels};
      for (int round = picture.pixels.total() < 1e6 ? 3 : 1; round > 0; --round) {
        timings_.TimeDecodes(20);
        time(picture);
      }
    }
    timings_.Print();
  }

  // Times `job` repeatedly for a tenth of a second, and at least once.
  void Repeat(const std::string& row, const std::string& column, absl::FunctionRef<void()> job) {
    for (double spent = 0; spent < 0.1;)
      spent += SecondsOf([&] { timings_.Time(row, column, job); });
  }

  void TimeCall(const std::string& row, const std::string& column, const Picture& picture,
                v1::EstimateDepthRequest request) {
    request.set_image(picture.bytes);
    Repeat(row, column, [&] { std::ignore = client_.Estimate(request).value(); });
  }

  void TimeCommand(const std::string& row, const std::string& column,
                   std::vector<std::string> words) {
    words.insert(words.begin(), "fathom");
    words.insert(words.end(), {"--models", flags_.models});
    fs::remove_all(flags_.work);
    timings_.Time(row, column, [&] { MustExecute(words); });
  }

  void TimeMethods(const Picture& picture) {
    for (const Method method : MethodsOf(model_)) {
      const std::string name(Name(method));
      const std::string row = picture.name + ", " + name;
      Repeat(row, "library",
             [&] { std::ignore = EstimateDepth(model_, picture.bytes, {method}).value(); });
      v1::EstimateDepthRequest request;
      request.set_method(kApiMethods.ToProto(method));
      TimeCall(row, "gRPC", picture, request);
      TimeCommand(row, "command line",
                  {"estimate", picture.path, "--method", name, "--out", flags_.work});
      if (method == Method::kFast && picture.path.extension() != ".heic")
        Repeat(row, "cv::imdecode",
               [&] { cv::imdecode(AsBuffer(picture.bytes), cv::IMREAD_COLOR); });
    }
  }

  void TimeOutputs(const Picture& picture) {
    v1::EstimateDepthRequest request;
    request.set_method(v1::METHOD_FAST);
    request.set_full_size(true);
    for (const auto& [name, encoding] : {std::pair("float32", v1::ENCODING_FLOAT32),
                                         {"png16", v1::ENCODING_PNG16},
                                         {"preview", v1::ENCODING_PREVIEW}}) {
      request.set_encoding(encoding);
      TimeCall(absl::StrCat("gRPC, ", name), picture.name, picture, request);
    }
    request.clear_encoding();
    request.mutable_stereo();
    TimeCall("gRPC, stereo", picture.name, picture, request);
    for (const std::string format : {"npy", "preview", "png16", "exr", "ply"}) {
      TimeCommand(
          "command line, " + format, picture.name,
          {"estimate", picture.path, "--method", "fast", "--format", format, "--out", flags_.work});
    }
    TimeCommand("command line, stereo", picture.name,
                {"stereo", picture.path, "--method", "fast", "--out", flags_.work / "sbs.jpg"});
  }

  // Times a stream of raw frames that pans slowly across the picture.
  void TimeStream(const Picture& picture) {
    constexpr int kFrames = 24;
    if (picture.pixels.total() > 3e6) return;
    cv::Mat3b wide;
    cv::copyMakeBorder(picture.pixels, wide, 0, 0, 0, kFrames, cv::BORDER_REFLECT);
    const auto frame_at = [&](int index) -> cv::Mat3b {
      return wide.colRange(index, index + picture.pixels.cols);
    };
    for (const Method method : {Method::kFast, Method::kAccurate}) {
      DepthStream stream(model_, {method});
      const double library = SecondsOf([&] {
        for (int i = 0; i < kFrames; ++i) stream.Next({frame_at(i), {picture.pixels.size()}});
      });
      v1::StreamSettings settings;
      settings.mutable_each_frame()->set_method(kApiMethods.ToProto(method));
      int sent = 0;
      const auto source = [&](v1::StreamDepthRequest& frame) {
        if (sent == kFrames) return false;
        frame_at(sent++).copyTo(AllocateBgr(picture.pixels.size(), *frame.mutable_pixels()));
        return true;
      };
      const double remote = SecondsOf([&] {
        const absl::Status status =
            client_.Stream(settings, source, [](const auto&) { return absl::OkStatus(); });
        if (!status.ok()) throw std::runtime_error(status.ToString());
      });
      timings_.Add(absl::StrCat("a frame, library, ", Name(method)), picture.name,
                   library / kFrames);
      timings_.Add(absl::StrCat("a frame, gRPC, ", Name(method)), picture.name, remote / kFrames);
    }
  }

  const Flags& flags_;
  const Client client_ = Client::Connect(flags_.server);
  const Model model_ = LoadVersion(flags_.models, 1).value();
  Timings timings_;
};

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app("Times each interface on each picture.", "fathom-interfaces");
  app.add_option("PICTURE", flags.pictures)->required();
  app.add_option("--unit", flags.unit_images, "The photographs that define one decode")->required();
  app.add_option("--models", flags.models, "A store whose version 1 is used")->required();
  app.add_option("--server", flags.server, "A server of the same models")->required();
  app.add_option("--work", flags.work, "A folder to write results under")->required();
  return RunProgram(app, argc, argv, [&] {
    flags.work /= "fathom-results";  // This folder is emptied before each command.
    Bench(flags).Run();
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace fathom

int main(int argc, char** argv) { return fathom::Main(argc, argv); }
