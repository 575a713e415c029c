// remote HOST:PORT IMAGE: depth from a running fathom-server.
#include <iostream>

#include "client/client.h"
#include "engine/base/files.h"

namespace {

absl::Status Run(const char* server, const char* path) {
  fathom::v1::EstimateDepthRequest request;
  ASSIGN_OR_RETURN(*request.mutable_image(), fathom::ReadFile(path));
  ASSIGN_OR_RETURN(const auto reply, fathom::Client::Connect(server).Estimate(request));
  ASSIGN_OR_RETURN(const cv::Mat1f metres, fathom::FloatsOf(reply.depth()));
  std::cout << metres(metres.rows / 2, metres.cols / 2) << " m at the centre, "
            << (reply.scale() == fathom::v1::SCALE_METRIC ? "metric" : "relative") << "\n";
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = argc == 3
                                  ? Run(argv[1], argv[2])
                                  : absl::InvalidArgumentError("usage: remote HOST:PORT IMAGE");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
