#include "server/core/metrics.h"

#include <string>

namespace fathom {
namespace {

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;

const Histogram::BucketBoundaries kSeconds = {
    0.00025, 0.0005, 0.001, 0.002, 0.003, 0.004, 0.005, 0.006, 0.008, 0.01, 0.015, 0.02,
    0.03,    0.05,   0.075, 0.1,   0.15,  0.25,  0.5,   1,     2.5,   5,    10};

template <class Kind>
prometheus::Family<Kind>& Add(prometheus::Registry& registry, const std::string& name,
                              const std::string& help) {
  return prometheus::detail::Builder<Kind>().Name("fathom_" + name).Help(help).Register(registry);
}

}  // namespace

Metrics::Metrics()
    : requests_(Add<Counter>(*registry_, "requests_total", "Requests, by method and status code.")),
      request_seconds_(Add<Histogram>(*registry_, "request_duration_seconds",
                                      "From a request's arrival to its reply.")
                           .Add({}, kSeconds)),
      queue_seconds_(
          Add<Histogram>(*registry_, "queue_duration_seconds", "Time spent waiting for a worker.")
              .Add({}, kSeconds)),
      queue_depth_(Add<Gauge>(*registry_, "queue_depth", "Requests waiting for a worker.").Add({})),
      registered_(Add<Counter>(*registry_, "registered_total",
                               "Estimates that registered to a training image.")
                      .Add({})),
      model_version_(
          Add<Gauge>(*registry_, "model_version", "The version being served, or -1.").Add({})),
      load_failures_(Add<Counter>(*registry_, "model_load_failures_total",
                                  "Versions refused as damaged, incomplete or too new.")
                         .Add({})),
      model_age_(Add<Gauge>(*registry_, "model_age_seconds",
                            "Since the served version was written; 0 for the starter.")
                     .Add({})),
      admitted_bytes_(
          Add<Gauge>(*registry_, "admitted_bytes", "Memory set aside for admitted requests.")
              .Add({})),
      workers_(Add<Gauge>(*registry_, "workers", "Threads that estimate.").Add({})),
      streams_(Add<Gauge>(*registry_, "streams", "Open streams.").Add({})),
      dropped_frames_(Add<Counter>(*registry_, "dropped_frames_total",
                                   "Frames of live streams that a newer one replaced.")
                          .Add({})),
      forgotten_shots_(Add<Counter>(*registry_, "forgotten_shots_total",
                                    "Times that a stream forgot its shot for lack of memory.")
                           .Add({})) {
  model_version_.Set(-1);
  auto& scales = Add<Counter>(*registry_, "estimates_total", "Estimates, by scale and its reason.");
  for (const VerdictText& verdict : kVerdicts) {
    verdicts_.push_back(&scales.Add({{"scale", verdict.metric ? "metric" : "relative"},
                                     {"reason", std::string(verdict.name)}}));
  }
  auto& stages =
      Add<Histogram>(*registry_, "stage_duration_seconds", "Time in each stage that ran.");
  for (const std::string_view stage : kStageNames) {
    stage_seconds_.push_back(&stages.Add({{"stage", std::string(stage)}}, kSeconds));
  }
}

void Metrics::Count(std::string_view method, absl::StatusCode code) {
  requests_.Add({{"method", std::string(method)}, {"code", absl::StatusCodeToString(code)}})
      .Increment();
}

void Metrics::StreamEnded(absl::StatusCode code) {
  streams_.Decrement();
  Count("stream", code);
}

void Metrics::RequestEnded(std::string_view method, absl::StatusCode code, double seconds) {
  Count(method, code);
  // Instant refusals would make an overloaded server look fast.
  if (code != absl::StatusCode::kResourceExhausted) request_seconds_.Observe(seconds);
}

void Metrics::RequestStarted(double seconds_in_queue) {
  queue_depth_.Decrement();
  queue_seconds_.Observe(seconds_in_queue);
}

void Metrics::Estimated(const StageTimes& times, Verdict verdict, int registered_views) {
  for (int stage = 0; stage < stage_seconds_.size(); ++stage) {
    if (times.seconds()[stage] > 0) stage_seconds_[stage]->Observe(times.seconds()[stage]);
  }
  verdicts_[static_cast<int>(verdict)]->Increment();
  if (registered_views > 0) registered_.Increment();
}

}  // namespace fathom
