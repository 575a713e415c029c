#include <map>

#include "client/cli/estimate_frames.h"
#include "common/progress.h"
#include "common/run.h"
#include "engine/base/natural_order.h"

namespace fathom {
namespace {

absl::Status EstimateStill(EstimateBatch& batch, const Input& input, const OutputName& name,
                           std::string bytes) {
  if (batch.formats().empty())
    return absl::InvalidArgumentError("a grey video needs a video, or images with --sequence");
  const ResultFiles files = batch.FilesOf(input.path, name);
  v1::EstimateDepthRequest request = batch.context().FullSizeRequest(std::move(bytes));
  RETURN_IF_ERROR(batch.hints().AddHint(input, request));
  const auto checksums = InputChecksums::Of(request.image(), request.evidence());
  if (batch.flags().skip_existing && files.AreComplete(checksums)) {
    batch.Skip();
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(files.Check());
  ASSIGN_OR_RETURN(const v1::EstimateDepthResponse reply, batch.context().client.Estimate(request));
  const Result result{reply, request.png16_units_per_metre(),
                      [&] { return DecodeImage(request.image()); }};
  RETURN_IF_ERROR(files.Write(result, checksums));
  batch.Report(input.path, name, reply);
  return absl::OkStatus();
}

void EstimateStills(EstimateBatch& batch, std::span<const Input> images,
                    std::span<const OutputName> names) {
  const Workers workers{BatchConcurrency(),
                        /*show_progress=*/images.size() > 1 && !batch.context().json};
  workers.Run("Estimating", images.size(), [&](int i) {
    batch.Try([&]() -> absl::Status {
      ASSIGN_OR_RETURN(std::string bytes, ReadFile(images[i].path));
      return About(images[i].path.string(),
                   EstimateStill(batch, images[i], names[i], std::move(bytes)));
    });
  });
}

void EstimateSequences(EstimateBatch& batch, std::span<const Input> images,
                       std::span<const OutputName> names) {
  std::map<fs::path, std::vector<NamedImage>> folders;
  for (size_t i = 0; i < images.size(); ++i)
    folders[images[i].path.parent_path()].push_back({images[i], names[i]});
  for (auto& [folder, frames] : folders) {
    std::ranges::sort(frames, NaturalLess,
                      [](const NamedImage& frame) { return frame.input.path; });
    EstimateSequence(batch, frames);
  }
}

}  // namespace

absl::Status RunEstimate(const Context& context, const EstimateFlags& flags, const Inputs& inputs) {
  RETURN_IF_ERROR(CreateFolders(flags.out));
  std::vector<Input> all = inputs.images;
  all.insert(all.end(), inputs.videos.begin(), inputs.videos.end());
  for (const Input& input : all) context.outputs.Protect(input.path);
  ASSIGN_OR_RETURN(const DepthMaps hints,
                   DepthMaps::Find("--hint", flags.hint, inputs.images, inputs.videos.size()));
  for (const fs::path& map : hints.files()) context.outputs.Protect(map);
  EstimateBatch batch(context, flags, hints);
  // A grey video has no row among the formats, and any row serves to keep names apart.
  const std::vector<OutputName> names =
      NameOutputs(all, batch.formats().empty() ? OutputFormats().first(1) : batch.formats(),
                  flags.out, context.outputs);
  for (const absl::Status& problem : inputs.problems) batch.Try([&] { return problem; });
  if (inputs.videos_passed_over > 0) {
    PrintProblem(absl::StrCat("Passing over the videos among the images (",
                              inputs.videos_passed_over, "); give --videos for their depth too"));
  }
  (flags.sequence ? EstimateSequences : EstimateStills)(batch, inputs.images, names);
  std::set<fs::path> mirrored;
  for (const OutputName& name : names) mirrored.insert(name.base.parent_path());
  for (size_t i = inputs.images.size(); i < all.size(); ++i) {
    // A video keeps its extension if a folder beside it has its stem.
    OutputName name = names[i];
    if (mirrored.contains(name.base)) name.base += all[i].path.extension();
    EstimateVideo(batch, {all[i], name});
  }
  return batch.Finish();
}

}  // namespace fathom
