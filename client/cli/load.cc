#include <condition_variable>
#include <iostream>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "client/cli/commands.h"
#include "client/cli/inputs.h"
#include "engine/base/statistics.h"

namespace fathom {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Json = nlohmann::ordered_json;

// Bounds memory when a fixed rate meets a server that has stopped answering.
constexpr int kMaxInFlight = 4096;

// Counts the requests in flight, and records their results. The class is thread-safe.
class Tally {
 public:
  // Waits until fewer than `limit` are in flight.
  void Begin(int limit) {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return in_flight_ < limit; });
    ++in_flight_;
  }

  void End(const absl::Status& status, Clock::time_point start) {
    const std::scoped_lock lock(mutex_);
    if (status.ok()) latencies_ms_.push_back(Seconds(Clock::now() - start).count() * 1e3);
    if (!status.ok()) ++failures_[absl::StatusCodeToString(status.code())];
    first_failure_.Update(status);
    --in_flight_;
    ended_.notify_one();
  }

  // Waits for the last request to end, and prints the results.
  absl::Status Report(Clock::time_point start, bool json) {
    Begin(1);
    const double seconds = Seconds(Clock::now() - start).count();
    Json report = {{"ok", latencies_ms_.size()},
                   {"failed", failures_},
                   {"seconds", seconds},
                   {"per_second", latencies_ms_.size() / seconds}};
    std::string text =
        absl::StrFormat("%d replies in %.1f s: %.1f a second\n", latencies_ms_.size(), seconds,
                        latencies_ms_.size() / seconds);
    if (!latencies_ms_.empty()) {
      text += "latency in ms:";
      for (const auto& [name, share] :
           {std::pair("p50", 0.5), {"p90", 0.9}, {"p99", 0.99}, {"max", 1}}) {
        const double ms = Quantile(latencies_ms_, share);
        report["latency_ms"][name] = ms;
        absl::StrAppendFormat(&text, "  %s %.2f", name, ms);
      }
      text += "\n";
    }
    for (const auto& [code, count] : failures_) absl::StrAppend(&text, code, ": ", count, "\n");
    if (json) {
      PrintJson(report);
    } else {
      std::cout << text;
    }
    return About("some requests failed; the first", first_failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  int in_flight_ = 0;
  std::vector<double> latencies_ms_;
  std::map<std::string, int> failures_;
  absl::Status first_failure_;
};

absl::StatusOr<std::vector<v1::EstimateDepthRequest>> ReadRequests(
    const v1::EstimateDepthRequest& base, const LoadFlags& flags) {
  const Inputs inputs = FindInputs(flags.inputs);
  if (!inputs.problems.empty()) return inputs.problems.front();
  ASSIGN_OR_RETURN(const DepthMaps hints, DepthMaps::Find("--hint", flags.hint, inputs.images));
  std::vector<v1::EstimateDepthRequest> requests(inputs.images.size(), base);
  for (size_t i = 0; i < requests.size(); ++i) {
    ASSIGN_OR_RETURN(*requests[i].mutable_image(), ReadFile(inputs.images[i].path));
    RETURN_IF_ERROR(
        About(inputs.images[i].path.string(), hints.AddHint(inputs.images[i], requests[i])));
  }
  return requests;
}

}  // namespace

absl::Status RunLoad(const Context& context, const LoadFlags& flags) {
  ASSIGN_OR_RETURN(const auto requests, ReadRequests(context.request, flags));
  Tally tally;
  std::mt19937 random(1);
  std::exponential_distribution<double> gap(flags.rate.value_or(1));
  const Clock::time_point start = Clock::now();
  // At a fixed rate, latency counts from when a request was due. Timing from the send would hide
  // the stalls that delay sending (coordinated omission).
  Clock::time_point due = start;
  for (size_t sent = 0; Seconds(due - start).count() < flags.seconds; ++sent) {
    std::this_thread::sleep_until(due);
    tally.Begin(flags.rate ? kMaxInFlight : flags.concurrency);
    if (!flags.rate) due = Clock::now();
    context.client.StartEstimate(
        requests[sent % requests.size()],
        [&tally, due](const Client::Reply& reply) { tally.End(reply.status(), due); });
    if (flags.rate) due += std::chrono::duration_cast<Clock::duration>(Seconds(gap(random)));
  }
  if (flags.rate) std::this_thread::sleep_until(start + Seconds(flags.seconds));
  return tally.Report(start, context.json);
}

}  // namespace fathom
