#include "engine/dataset/layouts/video_frames.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <map>
#include <mutex>

#include "engine/dataset/layouts/pair_files.h"

namespace fathom {

// Owns the fathom-video process, and the cache of its replies.
class FrameDecoder {
 public:
  struct Answer {
    FrameReply reply;
    std::string body;
  };

  FrameDecoder() = default;
  FrameDecoder(const FrameDecoder&) = delete;
  FrameDecoder& operator=(const FrameDecoder&) = delete;
  ~FrameDecoder() { Stop(); }

  // Returns the one decoder of this process, which lasts for as long as some video uses it.
  static std::shared_ptr<FrameDecoder> Shared() {
    static std::mutex mutex;
    static std::weak_ptr<FrameDecoder> last;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<FrameDecoder> decoder = last.lock();
    if (decoder == nullptr) last = decoder = std::make_shared<FrameDecoder>();
    return decoder;
  }

  absl::StatusOr<Answer> Ask(const fs::path& video, int frame, bool cache) {
    const std::string request =
        absl::StrCat(frame, cache ? " .jpg " : " .bmp ", video.string()) + '\0';
    const std::scoped_lock lock(mutex_);
    if (const auto found = cached_.find(request); found != cached_.end()) {
      const auto [offset, reply] = found->second;
      std::string picture(reply.bytes, '\0');
      if (cache_.seekg(offset).read(picture.data(), reply.bytes))
        return Answer{reply, std::move(picture)};
    }
    ASSIGN_OR_RETURN(Answer answer, Exchange(request));
    if (cache) Keep(request, answer);
    return answer;
  }

 private:
  absl::Status Start() {
    constexpr const char* kProgram = "fathom-video";
    std::error_code unknown;
    const fs::path beside = fs::read_symlink("/proc/self/exe", unknown).replace_filename(kProgram);
    std::string program = Exists(beside) ? beside.string() : kProgram;
    std::string command(kFramesCommand);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      return SystemError(kProgram);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
      posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    const std::array<char*, 3> words = {program.data(), command.data(), nullptr};
    const int error = posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) {
      socket_ = ends[0];
      return absl::OkStatus();
    }
    close(ends[0]);
    return absl::NotFoundError(
        "decoding it needs the program fathom-video, beside this one or on the PATH; ./dev install "
        "and the conda package have it, and the Python package does not");
  }

  void Stop() {
    if (socket_ < 0) return;
    close(std::exchange(socket_, -1));
    waitpid(pid_, nullptr, 0);
  }

  bool Receive(void* into, int64_t bytes) const {
    for (int64_t done = 0; done < bytes;) {
      const ssize_t count = recv(socket_, static_cast<char*>(into) + done, bytes - done, 0);
      if (count == 0 || (count < 0 && errno != EINTR)) return false;
      done += std::max<ssize_t>(count, 0);
    }
    return true;
  }

  absl::StatusOr<Answer> Exchange(std::string_view request) {
    constexpr int64_t kMaxBytes = 1 << 30;
    if (socket_ < 0) RETURN_IF_ERROR(Start());
    FrameReply reply{};
    if (send(socket_, request.data(), request.size(), MSG_NOSIGNAL) == request.size() &&
        Receive(&reply, sizeof(reply)) && reply.bytes >= 0 && reply.bytes < kMaxBytes) {
      std::string bytes(reply.bytes, '\0');
      if (Receive(bytes.data(), reply.bytes)) {
        if (reply.frames < 0) return absl::InvalidArgumentError(bytes);
        return Answer{reply, std::move(bytes)};
      }
    }
    Stop();
    return absl::InternalError("fathom-video ended without an answer");
  }

  // A frame that can't be kept, as on a full disk, is decoded again when it is next read.
  void Keep(const std::string& request, const Answer& answer) {
    if (!cache_.is_open()) {
      std::error_code unknown;
      std::string name = fs::temp_directory_path(unknown) / "fathom-frames-XXXXXX";
      const int file = mkostemp(name.data(), O_CLOEXEC);
      if (file < 0) return;
      cache_.open(name, std::ios::in | std::ios::out | std::ios::binary);
      unlink(name.c_str());
      close(file);
    }
    cache_.clear();
    const int64_t offset = cache_.seekp(0, std::ios::end).tellp();
    if (cache_ << answer.body << std::flush) cached_[request] = {offset, answer.reply};
    cache_.clear();
  }

  std::mutex mutex_;
  int socket_ = -1;
  pid_t pid_ = 0;
  std::fstream cache_;
  std::map<std::string, std::pair<int64_t, FrameReply>>
      cached_;  // Offsets in `cache_`, by request.
};

absl::StatusOr<std::shared_ptr<VideoFrames>> VideoFrames::Open(const fs::path& video, bool cache) {
  auto frames = std::make_shared<VideoFrames>();
  frames->decoder_ = FrameDecoder::Shared();
  frames->video_ = fs::absolute(video);
  frames->cache_ = cache;
  ASSIGN_OR_RETURN(const auto answer, frames->decoder_->Ask(frames->video_, -1, /*cache=*/false));
  frames->about_ = answer.reply;
  frames->is_key_ = answer.body;
  return frames;
}

absl::StatusOr<std::string> VideoFrames::Read(int frame) const {
  ASSIGN_OR_RETURN(auto answer, decoder_->Ask(video_, frame, cache_));
  return std::move(answer.body);
}

}  // namespace fathom
