#include "engine/synthetic/room_set.h"

#include <absl/strings/str_format.h>

#include "engine/base/parallel.h"
#include "engine/formats/encode.h"
#include "engine/synthetic/render.h"

namespace fathom {
namespace {

absl::Status WritePair(const Rendering& rendering, const fs::path& folder,
                       const std::string& stem) {
  ASSIGN_OR_RETURN(const std::string image, EncodeImage(".jpg", rendering.image));
  ASSIGN_OR_RETURN(const std::string depth, EncodePng16(rendering.depth_m, kMillimetresPerMetre));
  RETURN_IF_ERROR(WriteFile(folder / "rgb" / (stem + ".jpg"), image));
  return WriteFile(folder / "depth" / (stem + ".png"), depth);
}

}  // namespace

absl::Status WriteRoomSet(const RoomSet& set, const fs::path& folder) {
  RETURN_IF_ERROR(CreateFolders(folder / "rgb"));
  RETURN_IF_ERROR(CreateFolders(folder / "depth"));
  const int count = set.rooms * set.views_per_room;
  std::vector<absl::Status> results(count);
  std::vector<std::string> rows(count);
  ParallelFor(count, [&](int i) {
    const uint64_t seed = set.first_room + i / set.views_per_room;
    const int view = i % set.views_per_room;
    Room room = MakeRoom(seed);
    Camera camera = MakeCamera(room, seed * 1000 + view);
    camera.size = set.size;
    if (set.revisit) Revisit(room, camera, seed * 1000 + view);
    const std::string stem = absl::StrFormat("room%05d_%03d", seed, view);
    results[i] = WritePair(Render(room, camera), folder, stem);
    rows[i] = absl::StrFormat("rgb/%s.jpg,depth/%s.png,room%d\n", stem, stem, seed);
  });
  std::string list = "image,depth,scene\n";
  for (int i = 0; i < count; ++i) {
    RETURN_IF_ERROR(results[i]);
    list += rows[i];
  }
  return WriteFile(folder / "pairs.csv", list);
}

}  // namespace fathom
