#include <algorithm>
#include <array>
#include <atomic>
#include <iostream>
#include <set>

#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "client/cli/output_formats.h"
#include "client/cli/output_names.h"
#include "client/cli/scale_tally.h"
#include "engine/decode/lens.h"
#include "engine/formats/encode.h"
#include "engine/formats/mark.h"
#include "program/progress.h"
#include "program/run.h"
#include "proto/conversions.h"

namespace fathom {
namespace {

class Batch {
 public:
  Batch(const Context& context, const EstimateFlags& flags, const std::vector<Input>& inputs)
      : context_(context), flags_(flags) {
    for (const OutputFormat& format : kOutputFormats) {
      if (flags.formats.contains(std::string(format.name))) formats_.push_back(format);
    }
    if (context.request.uncertainty()) formats_.push_back(kUncertaintyFormat);
    for (const Input& input : inputs) {
      std::error_code missing;
      inputs_.insert(fs::canonical(input.path, missing));
    }
  }

  const std::vector<OutputFormat>& formats() const { return formats_; }

  void Process(const fs::path& image, const fs::path& base) {
    const auto exists = [&](const OutputFormat& format) {
      return fs::exists(format.PathFor(base));
    };
    if (flags_.skip_existing && std::ranges::all_of(formats_, exists)) {
      ++skipped_;
      return;
    }
    const absl::Status status =
        CatchAs(absl::StatusCode::kInternal, [&] { return EstimateAndWrite(image, base); });
    if (status.ok()) {
      ++done_;
    } else {
      Fail(status);
    }
  }

  void Fail(const absl::Status& status) {
    PrintProblem(status.message());
    ++failed_;
  }

  absl::Status Finish() const {
    if (!context_.json) {
      std::cout << "Estimated " << done_ << (done_ == 1 ? " image" : " images") << " into "
                << flags_.out.string();
      if (skipped_ > 0) std::cout << "; " << skipped_ << " already there";
      std::cout << "\n" << scales_.Summary() << "\n";
    }
    if (failed_ == 0) return absl::OkStatus();
    return absl::AbortedError(absl::StrCat(failed_.load(), " of the inputs failed"));
  }

 private:
  absl::Status CheckReplaceable(const fs::path& path) const {
    const bool is_input = inputs_.contains(fs::weakly_canonical(path));
    if (!is_input && (path.extension() != ".png" || !fs::exists(path) || IsMarkedPng(path)))
      return absl::OkStatus();
    return absl::AlreadyExistsError(
        absl::StrCat("its result would overwrite ", is_input ? "the input " : "", path.string(),
                     is_input ? "" : ", which Fathom did not write", "; choose another --out"));
  }

  // Fills in what a point cloud needs, and returns the field of view that the flags give.
  absl::StatusOr<std::optional<double>> FindCamera(std::string_view bytes, Result& result) const {
    std::optional<double> fov_degrees;
    if (context_.request.fov_degrees() != 0) fov_degrees = context_.request.fov_degrees();
    const std::vector<double>& given = flags_.intrinsics;
    if (given.empty() && !flags_.formats.contains("ply")) return fov_degrees;
    ASSIGN_OR_RETURN(const Image image, DecodeImage(bytes));
    result.image = image.pixels;
    result.camera = given.empty() ? IntrinsicsOf(image, fov_degrees)
                                  : Intrinsics{given[0], given[1], given[2], given[3]};
    return given.empty() ? fov_degrees : FovDegrees(image.size.width, given[0]);
  }

  absl::Status EstimateAndWrite(const fs::path& image, const fs::path& base) {
    for (const OutputFormat& format : formats_) {
      RETURN_IF_ERROR(About(image.string(), CheckReplaceable(format.PathFor(base))));
    }
    ASSIGN_OR_RETURN(std::string bytes, ReadFile(image));
    Result result{.png16_units_per_metre =
                      flags_.png16_units_per_metre.value_or(kMillimetresPerMetre)};
    ASSIGN_OR_RETURN(const std::optional<double> fov_degrees,
                     About(image.string(), FindCamera(bytes, result)));
    ASSIGN_OR_RETURN(
        const v1::EstimateDepthResponse reply,
        About(image.string(), context_.EstimateFullSize(std::move(bytes), fov_degrees)));
    ASSIGN_OR_RETURN(result.depth_m, FloatsOf(reply.depth()));
    if (context_.request.uncertainty()) {
      ASSIGN_OR_RETURN(result.uncertainty, FloatsOf(reply.uncertainty()));
    }
    RETURN_IF_ERROR(CreateFolders(base.parent_path()));

    nlohmann::ordered_json line = {{"image", image.string()},
                                   {"method", Name(reply.method())},
                                   {"model_version", reply.model_version()},
                                   {"scale", ScaleName(reply)},
                                   {"scale_reason", reply.scale_explanation()},
                                   {"width", result.depth_m.cols},
                                   {"height", result.depth_m.rows},
                                   {"registered_views", reply.registered_views()}};
    absl::Status status;
    for (const OutputFormat& format : formats_) {
      status.Update(format.write(result, format.PathFor(base)));
      line["files"][format.name] = format.PathFor(base).string();
    }
    if (status.ok()) scales_.Add(reply);
    if (context_.json && status.ok()) PrintJson(line);
    return About(image.string(), status);
  }

  const Context& context_;
  const EstimateFlags& flags_;
  std::vector<OutputFormat> formats_;
  std::set<fs::path> inputs_;
  ScaleTally scales_;
  std::atomic<int> done_ = 0;
  std::atomic<int> skipped_ = 0;
  std::atomic<int> failed_ = 0;
};

}  // namespace

absl::Status RunEstimate(const Context& context, const EstimateFlags& flags) {
  RETURN_IF_ERROR(CreateFolders(flags.out));
  const Inputs inputs = FindInputs(flags.inputs);
  Batch batch(context, flags, inputs.images);
  const std::vector<fs::path> bases = OutputBases(inputs.images, batch.formats(), flags.out);
  for (const absl::Status& problem : inputs.problems) batch.Fail(problem);
  const Workers workers{BatchConcurrency(), /*show_progress=*/bases.size() > 1 && !context.json};
  workers.Run("Estimating", bases.size(),
              [&](int i) { batch.Process(inputs.images[i].path, bases[i]); });
  return batch.Finish();
}

}  // namespace fathom
