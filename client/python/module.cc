// Binds the service to Python as fathom._native. fathom/_native.pyi describes what it exports.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "client/python/gil.h"
#include "client/python/services.h"
#include "common/option_values.h"
#include "common/output_formats.h"
#include "common/printable.h"
#include "common/progress.h"
#include "common/reply_summary.h"
#include "common/request_options.h"
#include "common/run.h"
#include "engine/io/results/outputs.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

namespace nb = nanobind;

// This is a file's bytes, or rows of pixels whose channels are adjacent in memory.
using Buffer = nb::ndarray<const uint8_t, nb::device::cpu>;
using Array = nb::ndarray<nb::numpy>;
using Options = std::vector<std::pair<std::string, nb::bytes>>;

void Check(const absl::Status& status) {
  if (status.ok()) return;
  const nb::object error =
      nb::module_::import_("fathom._errors")
          .attr("error_for")(absl::StatusCodeToString(status.code()), Printable(status.message()));
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

// Runs `work` while other Python threads run, and raises its failure.
template <class Work>
auto WithoutGil(const Work& work) {
  decltype(work()) result;
  RunWithoutGil([&] { result = CatchAs(absl::StatusCode::kInternal, work); });
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  Check(result.status());
  return *std::move(result);
}

BorrowedImage Borrow(const Buffer& image, bool bgr) {
  const auto* data = reinterpret_cast<const char*>(image.data());
  if (image.ndim() == 1) return {{data, image.size()}};
  const size_t channels = image.shape(2);
  v1::Pixels shape;
  shape.set_height(image.shape(0));
  shape.set_width(image.shape(1));
  shape.set_row_bytes(image.shape(0) == 1 ? 0 : image.stride(0));
  const v1::PixelFormat colour = bgr ? v1::PIXEL_FORMAT_BGR : v1::PIXEL_FORMAT_RGB;
  const v1::PixelFormat other = channels == 1 ? v1::PIXEL_FORMAT_GREY : v1::PIXEL_FORMAT_RGBA;
  shape.set_format(channels == 3 ? colour : other);
  return {{data, (image.shape(0) - 1) * image.stride(0) + image.shape(1) * channels}, shape};
}

v1::StreamSettings Settings(const Options& options, int uses) {
  NamedValues named;
  for (const auto& [name, value] : options)
    named.emplace_back(name, std::string(value.c_str(), value.size()));
  v1::StreamSettings settings;
  v1::EstimateDepthRequest& request = *settings.mutable_each_frame();
  request.set_full_size(true);
  if ((uses & kForStereo) != 0) request.mutable_stereo()->set_encoding(v1::PICTURE_ENCODING_BGR);
  Check(SetOptions(named, uses, settings));
  return settings;
}

// The array shares the memory of `values`, and keeps `owner` alive.
Array ArrayOf(const cv::Mat& values, nb::dlpack::dtype type, nb::handle owner) {
  const std::array<size_t, 3> shape = {static_cast<size_t>(values.rows),
                                       static_cast<size_t>(values.cols),
                                       static_cast<size_t>(values.channels())};
  return {values.data, values.channels() == 1 ? 2U : 3U, shape.data(), owner, nullptr, type};
}

Array OwnedArray(const cv::Mat& values, nb::dlpack::dtype type) {
  const nb::capsule owner(new cv::Mat(values),
                          [](void* owned) noexcept { delete static_cast<cv::Mat*>(owned); });
  return ArrayOf(values, type, owner);
}

struct Reply {
  v1::EstimateDepthResponse message;
  double png16_units_per_metre = 0;
  std::optional<bool> cut;  // This is set for the frames of a stream.

  std::string Summary() const {
    nlohmann::ordered_json summary = Summarise(message);
    if (cut) summary["cut"] = *cut;
    return summary.dump();
  }

  // Returns nothing if the reply lacks the map.
  std::optional<Array> MapArray(const v1::Map& map) const {
    if (map.data().empty()) return std::nullopt;
    const bool mask = map.encoding() == v1::ENCODING_MASK;
    const absl::StatusOr<cv::Mat> values =
        mask ? absl::StatusOr<cv::Mat>(MaskOf(map)) : absl::StatusOr<cv::Mat>(FloatsOf(map));
    Check(values.status());
    return ArrayOf(*values, mask ? nb::dtype<uint8_t>() : nb::dtype<float>(), nb::find(this));
  }

  Array StereoRgb() const {
    return OwnedArray(WithoutGil([&]() -> absl::StatusOr<cv::Mat> {
                        ASSIGN_OR_RETURN(const cv::Mat3b bgr, PixelsOf(message.stereo()));
                        cv::Mat rgb;
                        cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
                        return rgb;
                      }),
                      nb::dtype<uint8_t>());
  }

  Array Points() const {
    return OwnedArray(WithoutGil([&]() -> absl::StatusOr<cv::Mat> {
                        ASSIGN_OR_RETURN(const cv::Mat1f depth_m, FloatsOf(message.depth()));
                        ASSIGN_OR_RETURN(const Camera camera, Result{message}.camera());
                        return camera.OrUsual().PointsAt(depth_m);
                      }),
                      nb::dtype<float>());
  }

  absl::StatusOr<EncodedFile> Encode(std::string_view format, const BorrowedImage& image) const {
    ASSIGN_OR_RETURN(const int i, About("format", ParseChoice(format, OutputFormatNames())));
    const auto decode = [&] {
      v1::EstimateDepthRequest request;
      return ReadPicture(image.In(request), request, {});
    };
    return OutputFormats()[i].encode({message, png16_units_per_metre, decode});
  }
};

absl::StatusOr<bool> Save(const Reply& reply, const fs::path& path, std::string_view format,
                          const BorrowedImage& image, const std::vector<fs::path>& inputs,
                          bool overwrite) {
  Outputs outputs({"fathom for Python", overwrite});
  for (const fs::path& input : inputs) outputs.Protect(input);
  ASSIGN_OR_RETURN(const EncodedFile file, reply.Encode(format, image));
  absl::Status written = [&] {
    RETURN_IF_ERROR(outputs.Check(path));
    RETURN_IF_ERROR(CreateFolders(fs::absolute(path).parent_path()));
    Draft draft(path);
    RETURN_IF_ERROR(draft.Write({file.bytes, file.values}));
    return outputs.Commit(draft);
  }();
  if (absl::IsAlreadyExists(written)) return written;
  // Python raises this code as an OSError.
  if (!written.ok()) return absl::DataLossError(written.message());
  return true;
}

void BindReply(nb::module_& module) {
  using State = std::pair<nb::bytes, std::pair<double, std::optional<bool>>>;
  nb::class_<Reply>(module, "Reply")
      .def("summary", &Reply::Summary)
      .def("depth", [](const Reply& self) { return self.MapArray(self.message.depth()); })
      .def("uncertainty",
           [](const Reply& self) { return self.MapArray(self.message.uncertainty()); })
      .def("changed", [](const Reply& self) { return self.MapArray(self.message.changed()); })
      .def("stereo", &Reply::StereoRgb)
      .def("points", &Reply::Points)
      .def("preview",
           [](const Reply& self) {
             const std::string png = WithoutGil([&] { return self.Encode("preview", {}); }).bytes;
             return nb::bytes(png.data(), png.size());
           })
      .def("save",
           [](const Reply& self, const fs::path& path, const std::string& format,
              const Buffer& image, bool bgr, const std::vector<fs::path>& inputs, bool overwrite) {
             WithoutGil(
                 [&] { return Save(self, path, format, Borrow(image, bgr), inputs, overwrite); });
           })
      .def("__getstate__",
           [](const Reply& self) {
             const std::string bytes = self.message.SerializeAsString();
             return State(nb::bytes(bytes.data(), bytes.size()),
                          {self.png16_units_per_metre, self.cut});
           })
      .def("__setstate__", [](Reply& self, const State& state) {
        new (&self) Reply{{}, state.second.first, state.second.second};
        if (!self.message.ParseFromString({state.first.c_str(), state.first.size()}))
          Check(absl::InvalidArgumentError("the pickled result is damaged"));
      });
}

struct Stream {
  NextFrame next;
  double png16_units_per_metre;

  Reply Next(const Buffer& image, bool bgr, const Options& options) const {
    v1::StreamDepthRequest frame;
    v1::StreamSettings own = Settings(options, kForFrames);
    if (own.each_frame().has_evidence())
      frame.mutable_evidence()->Swap(own.mutable_each_frame()->mutable_evidence());
    v1::StreamDepthResponse reply =
        WithoutGil([&] { return next(Borrow(image, bgr), std::move(frame)); });
    return {std::move(*reply.mutable_result()), png16_units_per_metre, reply.cut()};
  }
};

void BindService(nb::module_& module) {
  nb::class_<Stream>(module, "Stream").def("next", &Stream::Next).def("close", [](Stream& self) {
    WithoutGil([&]() -> absl::StatusOr<bool> {
      self.next = nullptr;
      return true;
    });
  });
  const auto use = [](bool stereo) { return stereo ? kForStereo : kForDepth; };
  nb::class_<BlockingService>(module, "Service")
      .def("answer",
           [use](BlockingService& self, const Buffer& image, bool bgr, const Options& options,
                 bool stereo) {
             v1::StreamSettings settings = Settings(options, use(stereo));
             v1::EstimateDepthRequest& request = *settings.mutable_each_frame();
             const double units = request.png16_units_per_metre();
             return Reply{
                 WithoutGil([&] { return self.Answer(Borrow(image, bgr), std::move(request)); }),
                 units};
           })
      .def(
          "open_stream",
          [use](BlockingService& self, const Options& options, bool stereo) {
            const v1::StreamSettings settings = Settings(options, use(stereo) | kForStreams);
            return Stream{WithoutGil([&] { return self.OpenStream(settings); }),
                          settings.each_frame().png16_units_per_metre()};
          },
          nb::keep_alive<0, 1>())
      .def("info", [](const BlockingService& self) {
        return Summarise(WithoutGil([&] { return self.ModelInfo(); })).dump();
      });
}

// Returns the service, and the problems that it got past.
auto OpenLocal(const std::optional<fs::path>& models, const std::optional<std::string>& backbone,
               std::optional<int> threads) {
  if (threads) Check(CheckRange("threads", *threads, 1, kMaxThreads));
  std::vector<std::string> problems;
  const auto note = [&](std::string_view problem) { problems.push_back(Printable(problem)); };
  const ModelOptions options{
      models.value_or(""),
      {backbone.value_or(std::string(kDefaultBackboneName)), ShowDownload(), note}};
  auto service = WithoutGil([&] {
    return LocalService(options, threads.value_or(0), [&](const absl::Status& refusal) {
      note(absl::StrCat("Passed over ", refusal.message()));
    });
  });
  return std::pair(std::move(service), std::move(problems));
}

auto OpenRemote(const std::string& target, bool tls, const fs::path& authority,
                const fs::path& certificate, const fs::path& key, const std::string& server_name,
                const fs::path& token_file, const std::string& token, double timeout_seconds) {
  Check(CheckRange("timeout", timeout_seconds, 0.001, 86'400));
  const Security security{tls, {certificate, key, authority}, server_name, token_file};
  const ClientOptions options{
      .timeout = std::chrono::milliseconds(std::llround(timeout_seconds * 1e3)),
      .bearer_token = token,
      .interrupted = SignalRaised};
  return WithoutGil([&] { return RemoteService(target, security, options); });
}

// glibc would return each request's image planes to the kernel, and the next request would have to
// fault them back in. Freeing one large block raises its thresholds, as any large array does, and
// leaves alone those that the user has set.
void KeepFreedMemory() {
  void* volatile block = ::operator new(size_t{16} << 20);
  ::operator delete(block);
}

}  // namespace
}  // namespace fathom

NB_MODULE(_native, module) {
  fathom::PrepareLibraries();
  fathom::KeepFreedMemory();
  // A script may well end while it still holds results.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = FATHOM_VERSION;
  fathom::BindReply(module);
  fathom::BindService(module);
  module.def("open_local", fathom::OpenLocal, nanobind::arg().none(), nanobind::arg().none(),
             nanobind::arg().none());
  module.def("open_remote", fathom::OpenRemote);
  module.def("set_default_authorities", fathom::SetDefaultAuthorities);
  module.def("suffixes", [] {
    std::vector<std::pair<std::string, std::string>> suffixes;
    for (const fathom::OutputFormat& format : fathom::OutputFormats())
      suffixes.emplace_back(format.suffix, format.name);
    return suffixes;
  });
}
