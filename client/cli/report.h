// Renders the self-contained HTML page of `fathom eval --report`.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

struct RetrievedView {
  cv::Mat1b grey;
  cv::Mat1f depth_m;  // Unmeasured pixels are 0.
  float weight;
};

struct ReportExample {
  std::string rank;  // An example is "Best", "Median" or "Worst".
  std::string name;
  std::string caption;
  cv::Size size;  // This is the size of the upright photograph.
  cv::Mat3b photograph;
  cv::Mat1f truth_m;
  cv::Mat1f estimate_m;
  cv::Mat1f uncertainty;
  std::vector<RetrievedView> neighbours;
};

struct Report {
  std::string title;
  // Each row of the table has a label and scores from ToJson().
  std::vector<std::pair<std::string, nlohmann::ordered_json>> scores;
  std::vector<std::string> remarks;
  std::vector<ReportExample> examples;
};

// Returns the page. Every string in `report` is treated as plain text, and is escaped.
absl::StatusOr<std::string> RenderReport(const Report& report);

}  // namespace fathom
