#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <thread>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "tests/support/http.h"

namespace fathom {
namespace {

std::string Between(const std::string& text, const std::string& before, char after) {
  const size_t start = text.find(before) + before.size();
  return text.substr(start, text.find(after, start) - start);
}

std::vector<std::string> ServerCommand(const fs::path& models, std::vector<std::string> flags) {
  if (!models.empty()) flags.insert(flags.end(), {"--models", models});
  flags.insert(flags.begin(),
               {"fathom-server", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"});
  return flags;
}

}  // namespace

std::vector<nlohmann::json> Finished::JsonLines() const {
  std::vector<nlohmann::json> lines;
  for (const std::string_view line : absl::StrSplit(out, '\n', absl::SkipEmpty())) {
    lines.push_back(nlohmann::json::parse(line));
  }
  return lines;
}

Process::Process(std::vector<std::string> command) {
  command[0] = Program(command[0]);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, logs_.Write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, logs_.Write("err", "").c_str(), O_WRONLY, 0);
  const int error = posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  Must(absl::ErrnoToStatus(error, command[0]));
}

Process::~Process() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  Wait();
}

std::string Process::ErrorsSoFar() const { return Must(ReadFile(logs_ / "err")); }

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

Finished Process::Wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          Must(ReadFile(logs_ / "out")), ErrorsSoFar()};
}

Finished MustExecute(std::vector<std::string> command) {
  Finished finished = Execute(std::move(command));
  if (finished.code != 0) throw std::runtime_error(finished.err);
  return finished;
}

bool Eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

ServerProcess::ServerProcess(const fs::path& models, std::vector<std::string> flags)
    : Process(ServerCommand(models, std::move(flags))) {
  if (!Eventually([&] { return absl::StrContains(ErrorsSoFar(), "/metrics\n"); })) {
    throw std::runtime_error(ErrorsSoFar());
  }
  address_ = Logged("Listening on ");
  metrics_port_ = std::stoi(Between(ErrorsSoFar(), "http://127.0.0.1:", '/'));
}

std::string ServerProcess::Logged(const std::string& words) const {
  const std::string line = Between(ErrorsSoFar(), words, '\n');
  return line.substr(0, line.find(' '));
}

double ServerProcess::Metric(const std::string& series) const {
  const std::string page = HttpGet(metrics_port_, "/metrics");
  const std::string start = "\n" + series + " ";
  return absl::StrContains(page, start) ? std::stod(Between(page, start, '\n')) : NAN;
}

}  // namespace fathom
