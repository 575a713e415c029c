// embedded IMAGE: depth from the starter model, inside this process.
#include <iostream>

#include "engine/base/files.h"
#include "engine/estimator.h"
#include "starter/starter.h"

namespace {

absl::Status Run(const char* path) {
  ASSIGN_OR_RETURN(const fathom::Model model, fathom::LoadStarter());
  ASSIGN_OR_RETURN(const std::string image, fathom::ReadFile(path));
  ASSIGN_OR_RETURN(const fathom::Estimate estimate, fathom::EstimateDepth(model, image));
  const cv::Mat1f& metres = estimate.depth_m;  // Covers the whole image, at a size of its own.
  std::cout << metres(metres.rows / 2, metres.cols / 2) << " m at the centre, "
            << (TextOf(estimate.verdict).metric ? "metric" : "relative") << "\n";
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? Run(argv[1]) : absl::InvalidArgumentError("usage: embedded IMAGE");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
