// These interfaces are all that the service core knows of a transport, such as gRPC.
#pragma once

#include <chrono>
#include <string_view>

#include <absl/status/statusor.h>

#include "fathom/v1/depth.pb.h"

namespace fathom {

// Stands for the client of one call. Any thread may call its methods, and none of them may block.
class Caller {
 public:
  virtual ~Caller() = default;

  // Returns the value of the Authorization header, which is empty if there is none.
  virtual std::string_view authorization() const = 0;
  virtual std::chrono::system_clock::time_point deadline() const = 0;
  virtual bool cancelled() const = 0;

  // Drops a client that has stalled.
  virtual void Cancel() = 0;

  // Sends the status, and the reply of a unary call. The core calls this exactly once.
  virtual void End(const absl::Status& status) = 0;
};

// A transport that sends files, and not the reply itself, overrides these two methods.
class UnaryCaller : public Caller {
 public:
  // Returns the memory that Encode() needs for each pixel of the reply.
  virtual int encoding_bytes_per_pixel() const { return 0; }

  // Turns the finished reply into files, and returns the further memory that they hold. A worker
  // calls this, so it may take time.
  virtual absl::StatusOr<int64_t> Encode() { return 0; }
};

class StreamCaller : public Caller {
 public:
  // Each method starts a transfer, and the transport tells the StreamCall when it ends. At most one
  // read and one write are in flight, and each message lives until its transfer ends.
  virtual void Receive(v1::StreamDepthRequest& request) = 0;
  virtual void Send(const v1::StreamDepthResponse& reply) = 0;
};

}  // namespace fathom
