#include "engine/rooms/room_set.h"

#include <absl/strings/str_format.h>

#include "engine/base/parallel.h"
#include "engine/io/formats/encode.h"
#include "engine/io/results/outputs.h"
#include "engine/rooms/render.h"

namespace fathom {
namespace {

struct View {
  uint64_t room;
  int number;

  std::string Image() const { return absl::StrFormat("rgb/room%05d_%03d.jpg", room, number); }
  std::string Depth() const { return absl::StrFormat("depth/room%05d_%03d.png", room, number); }
};

absl::Status WriteView(const RoomSet& set, View view, const fs::path& folder, Outputs& outputs) {
  const uint64_t seed = view.room * 1000 + view.number;
  Room room = MakeRoom(view.room);
  Viewpoint viewpoint = MakeViewpoint(room, seed);
  viewpoint.size = set.size;
  if (set.revisit) Revisit(room, viewpoint, seed);
  const Rendering rendering = Render(room, viewpoint);
  ASSIGN_OR_RETURN(const std::string image, EncodeImage(".jpg", rendering.image));
  ASSIGN_OR_RETURN(const std::string depth, EncodePng16(rendering.depth_m, kMillimetresPerMetre));
  RETURN_IF_ERROR(outputs.Write(folder / view.Image(), image));
  return outputs.Write(folder / view.Depth(), depth);
}

}  // namespace

absl::Status WriteRoomSet(const RoomSet& set, const fs::path& folder, bool overwrite) {
  // One ledger at the top leaves nothing but pictures in rgb/ and depth/.
  Outputs outputs({"fathom-rooms", overwrite, folder});
  RETURN_IF_ERROR(outputs.Check(folder / "pairs.csv"));
  std::vector<View> views(set.rooms * set.views_per_room);
  std::string list = "image,depth,scene\n";
  for (int i = 0; i < views.size(); ++i) {
    const View view = views[i] = {set.first_room + i / set.views_per_room, i % set.views_per_room};
    RETURN_IF_ERROR(outputs.Check(folder / view.Image()));
    RETURN_IF_ERROR(outputs.Check(folder / view.Depth()));
    absl::StrAppend(&list, view.Image(), ",", view.Depth(), ",room", view.room, "\n");
  }
  RETURN_IF_ERROR(CreateFolders(folder / "rgb"));
  RETURN_IF_ERROR(CreateFolders(folder / "depth"));
  std::vector<absl::Status> results(views.size());
  ParallelFor(views.size(), [&](int i) { results[i] = WriteView(set, views[i], folder, outputs); });
  for (const absl::Status& result : results) RETURN_IF_ERROR(result);
  return outputs.Write(folder / "pairs.csv", list);
}

}  // namespace fathom
