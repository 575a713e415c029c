#pragma once

#include <map>
#include <mutex>
#include <string>

#include "fathom/v1/depth.pb.h"

namespace fathom {

inline std::string_view ScaleName(const v1::EstimateDepthResponse& reply) {
  return reply.scale() == v1::SCALE_METRIC ? "metric" : "relative";
}

// Returns the API's name of the scale reason, in lower case and without its prefix, such as
// "known_place".
std::string ScaleCode(const v1::EstimateDepthResponse& reply);

// Counts the replies with relative scale, by reason. Add() is thread-safe.
class ScaleTally {
 public:
  void Add(const v1::EstimateDepthResponse& reply);

  int relative() const { return relative_; }
  std::string Summary() const;

 private:
  std::mutex mutex_;
  int total_ = 0;
  int relative_ = 0;
  std::map<std::string, int> by_reason_;
};

}  // namespace fathom
