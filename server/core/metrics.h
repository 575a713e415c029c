#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "engine/base/stage_times.h"
#include "engine/stages/judge/verdict.h"

namespace fathom {

// Collects the server's Prometheus metrics. No label takes its value from a request's text. The
// class is thread-safe.
class Metrics {
 public:
  Metrics();

  const std::shared_ptr<prometheus::Registry>& registry() const { return registry_; }

  void Count(std::string_view method, absl::StatusCode code);
  void RequestEnded(std::string_view method, absl::StatusCode code, double seconds);
  void StreamOpened() { streams_.Increment(); }
  void StreamEnded(absl::StatusCode code);
  void FrameDropped() { dropped_frames_.Increment(); }
  void ShotsForgotten(int count) { forgotten_shots_.Increment(count); }
  void RequestQueued() { queue_depth_.Increment(); }
  void RequestRefused() { queue_depth_.Decrement(); }
  void RequestStarted(double seconds_in_queue);
  void Estimated(const StageTimes& times, Verdict verdict, int registered_views);
  void MemoryHeld(int64_t bytes) { admitted_bytes_.Set(bytes); }
  void Started(int workers) { workers_.Set(workers); }
  void Serving(int64_t version, double age_seconds) {
    model_version_.Set(version);
    model_age_.Set(age_seconds);
  }
  void ModelsRefused(int count) { load_failures_.Increment(count); }

 private:
  std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter>& requests_;
  prometheus::Histogram& request_seconds_;
  prometheus::Histogram& queue_seconds_;
  prometheus::Gauge& queue_depth_;
  prometheus::Counter& registered_;
  prometheus::Gauge& model_version_;
  prometheus::Counter& load_failures_;
  prometheus::Gauge& model_age_;
  prometheus::Gauge& admitted_bytes_;
  prometheus::Gauge& workers_;
  prometheus::Gauge& streams_;
  prometheus::Counter& dropped_frames_;
  prometheus::Counter& forgotten_shots_;
  std::vector<prometheus::Histogram*> stage_seconds_;
  std::vector<prometheus::Counter*> verdicts_;
};

}  // namespace fathom
