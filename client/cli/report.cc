#include "client/cli/report.h"

#include <cmath>

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <opencv2/imgproc.hpp>

#include "common/printable.h"
#include "common/score_table.h"
#include "engine/io/formats/encode.h"
#include "engine/io/formats/preview.h"
#include "engine/simd/resize.h"

namespace fathom {
namespace {

constexpr int kPictureSide = 400;
constexpr float kWorstShown = 0.5f;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 1500px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { font-size: 1.1em; margin: 2em 0 .2em; padding-top: 1em; border-top: 1px solid #8884 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { padding: .3em .8em; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884 }
th:first-child { text-align: left; padding-left: 0 }
p { margin: .5em 0; white-space: pre-wrap }
.row { display: grid; gap: 8px; grid-template-columns: repeat(auto-fit, minmax(220px, 1fr)) }
.small { grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)) }
figure { margin: 0 }
img { width: 100%; display: block; border-radius: 3px }
figcaption { font-size: .85em; opacity: .75 }
</style>
)";

std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(PrintableLines(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

absl::Status AddFigure(const cv::Mat3b& picture, std::string_view caption, std::string& page) {
  ASSIGN_OR_RETURN(const std::string jpeg, EncodeImage(".jpg", picture));
  absl::StrAppend(&page, "<figure><img alt=\"", Escape(caption), "\" src=\"data:image/jpeg;base64,",
                  absl::Base64Escape(jpeg), "\"><figcaption>", Escape(caption),
                  "</figcaption></figure>\n");
  return absl::OkStatus();
}

// Resizes by nearest neighbour, so that holes are not blended with measured depth.
cv::Mat1f ResizeNearest(const cv::Mat1f& map, cv::Size size) {
  cv::Mat1f fitted;
  cv::resize(map, fitted, size, 0, 0, cv::INTER_NEAREST_EXACT);
  return fitted;
}

cv::Mat3b Heat(const cv::Mat1f& values) {
  cv::Mat3b colours;
  cv::applyColorMap(cv::Mat1b(cv::Mat1f(values * (255 / kWorstShown))), colours,
                    cv::COLORMAP_INFERNO);
  return colours;
}

absl::Status AddNeighbours(const ReportExample& example, ViewRange range, std::string& page) {
  if (example.neighbours.empty()) return absl::OkStatus();
  page += "<div class=\"row small\">";
  for (const RetrievedView& view : example.neighbours) {
    cv::Mat3b both;
    cv::cvtColor(view.grey, both, cv::COLOR_GRAY2BGR);
    cv::hconcat(both, Colourise(view.depth_m, range), both);
    RETURN_IF_ERROR(
        AddFigure(both, absl::StrFormat("Retrieved, with weight %.0f%%", 100 * view.weight), page));
  }
  page += "</div>\n";
  return absl::OkStatus();
}

absl::Status AddExample(const ReportExample& example, std::string& page) {
  const double scale =
      static_cast<double>(kPictureSide) / std::max(example.size.width, example.size.height);
  const cv::Size size(std::ceil(example.size.width * scale),
                      std::ceil(example.size.height * scale));
  const cv::Mat1f truth = ResizeNearest(example.truth_m, size);
  const cv::Mat1f estimate = ResizeNearest(example.estimate_m, size);
  const ViewRange range = RangeOf(truth);
  cv::Mat3b error = Heat(cv::abs(estimate - truth) / truth);
  error.setTo(cv::Scalar::all(128), truth == 0);

  absl::StrAppend(&page, "<h2>", Escape(example.rank), ": ", Escape(example.name), "</h2>\n<p>",
                  Escape(example.caption), "</p>\n<div class=\"row\">");
  const std::vector<std::pair<cv::Mat3b, std::string>> figures = {
      {ResizeImage(example.photograph, size), "Photograph"},
      {Colourise(truth, range),
       absl::StrFormat("Truth: red %.2g m to blue %.2g m", range.near_m, range.far_m)},
      {Colourise(estimate, range), "Estimate, in the same colours"},
      {error, absl::StrFormat("Relative error: black 0 to yellow %g", kWorstShown)},
      {Heat(ResizeNearest(example.uncertainty, size) / 2),
       absl::StrFormat("Uncertainty: black 0 to yellow %g", 2 * kWorstShown)}};
  for (const auto& [picture, caption] : figures) RETURN_IF_ERROR(AddFigure(picture, caption, page));
  page += "</div>\n";
  return AddNeighbours(example, range, page);
}

}  // namespace

absl::StatusOr<std::string> RenderReport(const Report& report) {
  const std::string title = Escape(report.title);
  std::string page =
      absl::StrCat(kHead, "<title>", title, "</title>\n<h1>", title, "</h1>\n<table><tr><th>");
  for (const auto& [key, heading] : kScoreColumns) absl::StrAppend(&page, "<th>", heading);
  for (const auto& [label, scores] : report.scores) {
    absl::StrAppend(&page, "\n<tr><th>", Escape(label));
    for (const auto& [key, heading] : kScoreColumns) {
      absl::StrAppendFormat(&page, "<td>%.4f", scores.at(key).get<double>());
    }
  }
  page += "</table>\n";
  for (const std::string& remark : report.remarks)
    absl::StrAppend(&page, "<p>", Escape(remark), "</p>\n");
  for (const ReportExample& example : report.examples) RETURN_IF_ERROR(AddExample(example, page));
  return page + "</html>\n";
}

}  // namespace fathom
