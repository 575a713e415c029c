#pragma once

#include <map>
#include <mutex>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "common/reply_summary.h"

namespace fathom {

// Counts the replies whose scale is relative or rests on evidence, by reason, and sums up what
// became of the evidence. Add() is thread-safe.
class ScaleTally {
 public:
  void Add(const v1::EstimateDepthResponse& reply);

  int relative() const { return relative_; }
  std::string Summary() const;
  // Returns the totals of the evidence, and the number of replies for each ScaleCode().
  nlohmann::ordered_json EvidenceJson() const;

 private:
  std::mutex mutex_;
  int total_ = 0;
  int relative_ = 0;
  std::map<std::string, int> by_reason_;
  std::map<std::string, int> by_code_;
  int64_t used_ = 0;  // These two count depths and lengths together.
  int64_t dropped_ = 0;
};

}  // namespace fathom
