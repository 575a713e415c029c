#include "trainer/check/check.h"

#include <iostream>
#include <set>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "common/printable.h"
#include "engine/dataset/alignment.h"
#include "engine/dataset/units.h"
#include "engine/io/formats/mark.h"
#include "engine/io/formats/png_writer.h"
#include "engine/io/results/outputs.h"
#include "trainer/check/contact_sheet.h"
#include "trainer/ingest/thinning.h"

namespace fathom {
namespace {

constexpr int kSampledPairs = 16;

void PrintRow(std::string_view label, std::string_view text) {
  std::cout << absl::StrFormat("  %-10s %s\n", label, Printable(text));
}

std::string DescribeCamera(const Camera& camera) {
  const std::string size = absl::StrFormat("%dx%d", camera.size.width, camera.size.height);
  if (!camera.known()) return size + ", lens not known; give --fov, --intrinsics or --camera";
  const auto [fx, fy, cx, cy] = camera.intrinsics();
  return absl::StrFormat("%s, %.1f degrees across, fx %.1f, fy %.1f, cx %.1f, cy %.1f%s%s", size,
                         camera.fov_degrees(), fx, fy, cx, cy,
                         camera.distortion.none() ? "" : ", with distortion",
                         camera.source == CameraSource::kExif ? ", from EXIF" : "");
}

// Holds what the sampled pairs of one data set showed.
struct Findings {
  TrainingSet readable;
  std::set<double> units_per_metre;
  std::vector<std::string> cameras;
  double measured_share = 0;
  absl::Status fault;  // The last pair's fault, or the first that spoils the whole data set.
};

Findings ReadSample(const Dataset& dataset, const IngestOptions& options,
                    std::vector<cv::Mat3b>& tiles) {
  Findings findings;
  for (const int index : EvenSample(dataset.pairs.size(), kSampledPairs)) {
    const PairFiles& files = dataset.pairs[index];
    absl::StatusOr<Pair> pair = ReadPair(files, options.depth_units_per_metre);
    findings.fault = pair.ok()
                         ? About(files.Name(), options.camera.CheckFits(pair->frame.image.size()))
                         : pair.status();
    if (absl::IsFailedPrecondition(findings.fault)) break;
    if (!findings.fault.ok()) {
      options.warn(absl::StrCat("Left out: ", findings.fault.message()));
      continue;
    }
    findings.readable.pairs.push_back({files, 0, MeasureRange(pair->depth_m)});
    findings.units_per_metre.insert(pair->units_per_metre);
    const std::string camera = DescribeCamera(options.camera.Or(pair->frame.image.camera));
    if (std::ranges::count(findings.cameras, camera) == 0) findings.cameras.push_back(camera);
    findings.measured_share += 1.0 * cv::countNonZero(pair->depth_m) / pair->depth_m.total();
    tiles.push_back(DrawDepthOverImage(*pair, fs::path(files.Name()).filename()));
  }
  return findings;
}

void PrintFindings(const Findings& findings) {
  const int count = findings.readable.pairs.size();
  const DepthRange range = findings.readable.RangeOf(0);
  const std::set<double>& units = findings.units_per_metre;
  std::string unit = absl::StrJoin(units, " or ") + " units a metre";
  if (units == std::set{1.0}) unit = "metres";
  if (units == std::set{1000.0}) unit = "millimetres (1000 units a metre)";
  PrintRow("unit", unit);
  PrintRow(
      "depth",
      absl::StrFormat("%.3g to %.3g m, median %.3g m, at %.0f%% of the pixels of %d sampled pairs",
                      range.min_m, range.max_m, range.median_m,
                      100 * findings.measured_share / count, count));
  const int others = findings.cameras.size() - 1;
  PrintRow("camera",
           findings.cameras[0] +
               (others == 0 ? "" : absl::StrCat("; other cameras in the sample: ", others)));
}

void PrintRuns(const Dataset& dataset, const IngestOptions& options) {
  int frames = 0;
  int candidates = 0;
  for (const FrameRun& run : FindRuns(dataset, options.depth_units_per_metre)) {
    frames += run.frames.size();
    candidates += run.candidates.size();
  }
  if (frames == 0) return;
  PrintRow("thinning", absl::StrCat(frames, " pairs are consecutive frames, of which at most ",
                                    candidates, " are kept without --all-frames"));
}

absl::Status CheckOneDataset(const Dataset& dataset, const IngestOptions& options,
                             std::vector<cv::Mat3b>& tiles) {
  std::ranges::for_each(dataset.notes, options.warn);
  for (const auto* list : {&dataset.problems, &dataset.repeats}) {
    for (const std::string& problem : *list) options.warn("Left out: " + problem);
  }
  const int left_out = dataset.problems.size() + dataset.repeats.size();
  PrintRow("layout", absl::StrJoin(dataset.layouts, ", "));
  PrintRow("pairs",
           absl::StrCat(dataset.pairs.size(),
                        left_out == 0 ? "" : absl::StrCat(", and ", left_out, " left out")));
  RETURN_IF_ERROR(CheckDepthScale(dataset.pairs, options.depth_units_per_metre));
  const int count = dataset.pairs.size();
  Dataset quick{.folder = dataset.folder};
  for (const int i : KeyFramesIfEnough(dataset, EvenSample(count, count), kSampledPairs))
    quick.pairs.push_back(dataset.pairs[i]);
  const Findings findings = ReadSample(quick, options, tiles);
  if (absl::IsFailedPrecondition(findings.fault) || findings.readable.pairs.empty())
    return findings.fault;
  PrintFindings(findings);
  const int sampled = std::min(count, kSampledPairs);
  const int unreadable = sampled - findings.readable.pairs.size();
  if (2 * unreadable > sampled || (options.strict && unreadable + left_out > 0)) {
    return absl::InvalidArgumentError(absl::StrCat(
        dataset.folder.string(), ": unreadable or unmatched pairs: ", unreadable + left_out));
  }
  if (!options.all_frames) PrintRuns(dataset, options);
  return options.allow_misaligned ? absl::OkStatus()
                                  : CheckAlignment(quick, options.depth_units_per_metre);
}

}  // namespace

absl::Status CheckDatasets(const IngestOptions& options, const fs::path& folder, bool overwrite) {
  const fs::path sheet = folder / "contact-sheet.png";
  Outputs outputs({"fathom-train --check", overwrite});
  std::vector<cv::Mat3b> tiles;
  absl::Status status;
  for (const fs::path& path : options.datasets) {
    std::cout << Printable(path.string()) << "\n";
    const absl::StatusOr<Dataset> dataset = options.Open(path);
    const absl::Status fault =
        dataset.ok() ? CheckOneDataset(*dataset, options, tiles) : dataset.status();
    // The caller prints the first fault.
    if (!status.ok() && !fault.ok()) options.warn(fault.message());
    status.Update(fault);
    if (!dataset.ok() || !Exists(sheet)) continue;
    for (const PairFiles& pair : dataset->pairs) {
      for (const fs::path& input : {pair.image, pair.depth, pair.mask}) outputs.Protect(input);
    }
  }
  if (tiles.empty()) return status;
  if (!folder.empty()) RETURN_IF_ERROR(CreateFolders(folder));
  const absl::Status written = outputs.Write(sheet, MarkPng(EncodePng(ContactSheet(tiles))));
  if (written.ok()) std::cout << "Wrote " << Printable(sheet.string()) << "\n";
  status.Update(written);
  return status;
}

}  // namespace fathom
