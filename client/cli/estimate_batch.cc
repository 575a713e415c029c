#include "client/cli/estimate_batch.h"

#include <iostream>

#include "common/printable.h"
#include "common/run.h"

namespace fathom {

EstimateBatch::EstimateBatch(Context context, const EstimateFlags& flags, const DepthMaps& hints)
    : context_(std::move(context)), flags_(flags), hints_(hints) {
  context_.request.set_changed(flags.formats.contains(std::string(kChangedFormat)));
  for (const OutputFormat& format : OutputFormats()) {
    if (format.name == kUncertaintyFormat ? context_.request.uncertainty()
                                          : flags.formats.contains(std::string(format.name)))
      formats_.push_back(format);
  }
}

void EstimateBatch::Report(const fs::path& image, const OutputName& name,
                           const v1::EstimateDepthResponse& reply,
                           const nlohmann::ordered_json& more) {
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
  line.update(more);
  line.update(Summarise(reply));
  for (const OutputFormat& format : formats_)
    line["files"][format.name] = format.PathFor(name.base).string();
  PrintJson(line);
}

void EstimateBatch::ReportFilm(const Film& film, const FilmReport& report) const {
  if (!context_.json) {
    std::cout << "Wrote " << Printable(film.out.string()) << ": " << report.frames << " frames\n";
    return;
  }
  nlohmann::ordered_json line = {{"image", film.clip.path.string()}};
  line.update(Summarise(report.first));
  line.update(
      {{"width", report.size.width}, {"height", report.size.height}, {"frames", report.frames}});
  line["files"][kGreyVideoFormat] = film.out.string();
  PrintJson(line);
}

void EstimateBatch::Try(absl::FunctionRef<absl::Status()> work) {
  const absl::Status status = CatchAs(absl::StatusCode::kInternal, work);
  if (status.ok()) return;
  PrintProblem(status.message());
  ++failed_;
}

absl::Status EstimateBatch::Finish() const {
  if (!context_.json && (!formats_.empty() || skipped_ > 0)) {
    std::cout << "Estimated " << done_ << (done_ == 1 ? " image" : " images") << " into "
              << Printable(flags_.out.string());
    if (skipped_ > 0) std::cout << "; " << skipped_ << " already there";
    std::cout << "\n" << scales_.Summary() << "\n";
    if (changed_ > 0) std::cout << "The recorded place has changed in " << changed_ << "\n";
  }
  if (failed_ == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(failed_.load(), " of the inputs failed"));
}

}  // namespace fathom
