#include "common/flags.h"
#include "common/run.h"
#include "engine/rooms/room_set.h"

int main(int argc, char** argv) {
  using fathom::Between;
  fathom::RoomSet set;
  std::filesystem::path out;
  bool overwrite = false;
  CLI::App app("Renders a data set of synthetic rooms with exact depth.", "fathom-rooms");
  app.footer("Example: fathom-rooms --out rooms --rooms 40");
  app.option_defaults()->always_capture_default();
  app.add_option("--out", out, "The folder to write")->required();
  app.add_option("--rooms", set.rooms, "How many rooms")->check(Between(1, 1e6));
  app.add_option("--first-room", set.first_room, "The first room's number");
  app.add_option("--views", set.views_per_room, "Views of each room")->check(Between(1, 1000));
  app.add_option("--width", set.size.width)->check(Between(1, 16'000));
  app.add_option("--height", set.size.height)->check(Between(1, 16'000));
  app.add_flag("--revisit", set.revisit, "Each view from half a metre away, under other lighting");
  fathom::AddOverwrite(app, overwrite);
  return fathom::RunProgram(app, argc, argv, [&] { return WriteRoomSet(set, out, overwrite); });
}
