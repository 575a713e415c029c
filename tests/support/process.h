// Real programs, started and stopped by their process id.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace fathom {

struct Finished {
  int code;  // Or minus the signal that ended it.
  std::string out;
  std::string err;

  std::vector<nlohmann::json> JsonLines() const;
};

// Killed with this object, if it still runs. The first word is a path, or one of our programs.
class Process {
 public:
  explicit Process(std::vector<std::string> command);
  ~Process();

  std::string ErrorsSoFar() const;
  int pid() const { return pid_; }
  void Signal(int signal) const;
  Finished Wait();

 private:
  TempDir logs_;
  pid_t pid_ = 0;
};

inline Finished Execute(std::vector<std::string> command) {
  return Process(std::move(command)).Wait();
}

// Throws, with the program's errors, unless it exits with 0.
Finished MustExecute(std::vector<std::string> command);

// Polls for up to a minute.
bool Eventually(const std::function<bool()>& condition);

// fathom-server on free loopback ports. An empty `models` gives the starter.
class ServerProcess : public Process {
 public:
  explicit ServerProcess(const fs::path& models, std::vector<std::string> flags = {});

  const std::string& address() const { return address_; }

  // The address that follows `words` in its log.
  std::string Logged(const std::string& words) const;

  // From /metrics. `series` is a name with its labels; NaN if it is not there.
  double Metric(const std::string& series) const;

 private:
  std::string address_;
  int metrics_port_ = 0;
};

}  // namespace fathom
