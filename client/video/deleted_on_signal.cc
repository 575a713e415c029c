#include "client/video/deleted_on_signal.h"

#include <unistd.h>

#include <array>
#include <csignal>

namespace fathom {
namespace {

std::array<std::atomic<const char*>, 2> unfinished{};

void DeleteAndDie(int signal) {
  for (const char* path : unfinished) {
    if (path != nullptr) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

DeletedOnSignal::DeletedOnSignal(std::filesystem::path path)
    : path_(std::move(path)), slot_(&unfinished[unfinished[0] != nullptr]) {
  *slot_ = path_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // An ignored signal stays ignored, as under nohup.
    if (std::signal(signal, DeleteAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace fathom
