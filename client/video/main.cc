// fathom-video is `fathom` linked with FFmpeg. `fathom` executes it for a command that has a video.
#include <malloc.h>

#include "client/cli/command_line.h"
#include "client/video/conversion.h"
#include "client/video/ffmpeg.h"
#include "client/video/frame_reader.h"
#include "client/video/frames.h"

int main(int argc, char** argv) {
  // Limit malloc's arenas. Frames pass between threads, and each thread's own arena would end up
  // retaining a few frames of memory.
  mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe): there is one thread yet.
  av_log_set_level(AV_LOG_FATAL);
  if (fathom::AsksForFrames(argc, argv)) return fathom::ServeFrames();
  const fathom::VideoSupport video{fathom::OpenFrameReader, fathom::ConvertFilm};
  return fathom::RunCommandLine(argc, argv, &video);
}
