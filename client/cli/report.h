// `fathom eval --report`: one HTML page that needs no other file.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "engine/base/status.h"

namespace fathom {

struct RetrievedView {
  cv::Mat1b grey;
  cv::Mat1f depth_m;  // 0 where nothing was measured.
  float weight;
};

struct ReportExample {
  std::string rank;  // Such as "Best".
  std::string name;
  std::string caption;
  cv::Size size;  // Of the upright photograph.
  cv::Mat3b photograph;
  cv::Mat1f truth_m;
  cv::Mat1f estimate_m;
  cv::Mat1f uncertainty;
  std::vector<RetrievedView> neighbours;
};

struct Report {
  std::string title;
  std::vector<std::pair<std::string, nlohmann::ordered_json>> scores;  // By row; as from ToJson().
  std::vector<std::string> remarks;
  std::vector<ReportExample> examples;
};

// Every string is plain text, and is escaped.
absl::StatusOr<std::string> RenderReport(const Report& report);

}  // namespace fathom
