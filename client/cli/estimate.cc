#include <atomic>
#include <iostream>

#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "client/cli/result_files.h"
#include "client/cli/scale_tally.h"
#include "common/printable.h"
#include "common/progress.h"
#include "common/run.h"
#include "engine/base/checksums.h"

namespace fathom {
namespace {

class Batch {
 public:
  Batch(Context context, const EstimateFlags& flags, const Hints& hints)
      : context_(std::move(context)), flags_(flags), hints_(hints) {
    context_.request.set_changed(flags.formats.contains(std::string(kChangedFormat)));
    for (const OutputFormat& format : OutputFormats()) {
      if (format.name == kUncertaintyFormat ? context_.request.uncertainty()
                                            : flags.formats.contains(std::string(format.name)))
        formats_.push_back(format);
    }
  }

  const std::vector<OutputFormat>& formats() const { return formats_; }

  void Process(const Input& image, const OutputName& name) {
    const absl::Status status = CatchAs(absl::StatusCode::kInternal, [&]() -> absl::Status {
      ASSIGN_OR_RETURN(std::string bytes, ReadFile(image.path));
      return About(image.path.string(), EstimateAndWrite(image, std::move(bytes), name));
    });
    if (!status.ok()) Fail(status);
  }

  void Fail(const absl::Status& status) {
    PrintProblem(status.message());
    ++failed_;
  }

  absl::Status Finish() const {
    if (!context_.json) {
      std::cout << "Estimated " << done_ << (done_ == 1 ? " image" : " images") << " into "
                << Printable(flags_.out.string());
      if (skipped_ > 0) std::cout << "; " << skipped_ << " already there";
      std::cout << "\n" << scales_.Summary() << "\n";
      if (changed_ > 0) std::cout << "The recorded place has changed in " << changed_ << "\n";
    }
    if (failed_ == 0) return absl::OkStatus();
    return absl::AbortedError(absl::StrCat(failed_.load(), " of the inputs failed"));
  }

 private:
  absl::Status EstimateAndWrite(const Input& input, std::string bytes, const OutputName& name) {
    const fs::path& image = input.path;
    const ResultFiles files(image, name, formats_, context_.outputs);
    v1::EstimateDepthRequest request = context_.FullSizeRequest(std::move(bytes));
    RETURN_IF_ERROR(hints_.AddTo(input, request));
    const InputChecksums checksums{Crc32c(request.image()),
                                   Crc32c(request.evidence().SerializeAsString())};
    if (flags_.skip_existing && files.AreComplete(checksums)) {
      ++skipped_;
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(files.Check());
    ASSIGN_OR_RETURN(const v1::EstimateDepthResponse reply, context_.client.Estimate(request));
    const Result result{reply, request.png16_units_per_metre(),
                        [&] { return DecodeImage(request.image()); }};
    RETURN_IF_ERROR(files.Write(result, checksums));
    Report(image, name, reply);
    return absl::OkStatus();
  }

  void Report(const fs::path& image, const OutputName& name,
              const v1::EstimateDepthResponse& reply) {
    ++done_;
    scales_.Add(reply);
    if (name.name_taken_by) {
      PrintProblem(absl::StrCat(image.string(), ": its results are ", name.base.string(),
                                ".*, since those of ", name.name_taken_by->string(),
                                " have the shorter name"));
    }
    if (reply.first_frame_only())
      PrintProblem(image.string() + ": it has several frames, and this is the depth of the first");
    if (reply.changed_share() > 0) ++changed_;
    if (!context_.json) return;
    nlohmann::ordered_json line = {{"image", image.string()}};
    line.update(Summarise(reply));
    for (const OutputFormat& format : formats_)
      line["files"][format.name] = format.PathFor(name.base).string();
    PrintJson(line);
  }

  Context context_;
  const EstimateFlags& flags_;
  const Hints& hints_;
  std::vector<OutputFormat> formats_;
  ScaleTally scales_;
  std::atomic<int> done_ = 0;
  std::atomic<int> changed_ = 0;
  std::atomic<int> skipped_ = 0;
  std::atomic<int> failed_ = 0;
};

}  // namespace

absl::Status RunEstimate(const Context& context, const EstimateFlags& flags) {
  RETURN_IF_ERROR(CreateFolders(flags.out));
  const Inputs inputs = FindInputs(flags.inputs);
  for (const Input& input : inputs.images) context.outputs.Protect(input.path);
  ASSIGN_OR_RETURN(const Hints hints, Hints::Find(flags.hint, inputs.images));
  for (const fs::path& map : hints.files()) context.outputs.Protect(map);
  Batch batch(context, flags, hints);
  const std::vector<OutputName> names =
      NameOutputs(inputs.images, batch.formats(), flags.out, context.outputs);
  for (const absl::Status& problem : inputs.problems) batch.Fail(problem);
  const Workers workers{BatchConcurrency(), /*show_progress=*/names.size() > 1 && !context.json};
  workers.Run("Estimating", names.size(),
              [&](int i) { batch.Process(inputs.images[i], names[i]); });
  return batch.Finish();
}

}  // namespace fathom
