#include "engine/dataset/layouts/bag_topics.h"

#include <absl/functional/function_ref.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

namespace fathom {
namespace {

using TopicNames = std::vector<std::string>;
using TopicTest = absl::FunctionRef<bool(const std::string&)>;

// Narrows `names` to those that pass, unless none does.
void Prefer(TopicNames& names, TopicTest passes) {
  if (std::ranges::any_of(names, passes)) std::erase_if(names, std::not_fn(passes));
}

std::string ListOf(const TopicNames& names) {
  return names.empty() ? "none" : absl::StrJoin(names, ", ");
}

// `all` has the topics of the right kind, and `likely` those of them that could be meant.
absl::StatusOr<std::string> OneTopic(std::string_view flag, const std::string& given,
                                     const TopicNames& all, TopicNames likely) {
  for (const std::string& name : all) {
    if (name == given || name == "/" + given) return name;
  }
  if (!given.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        flag, " is ", given, ", and the bag's topics of that kind are: ", ListOf(all)));
  }
  // image_transport publishes a compressed copy of each topic one level below it.
  std::erase_if(likely, [&, before = likely](const std::string& name) {
    return std::ranges::count(before, name.substr(0, name.rfind('/'))) > 0 &&
           absl::StrContains(name, '/');
  });
  if (likely.size() <= 1) return likely.empty() ? "" : likely[0];
  return absl::InvalidArgumentError(
      absl::StrCat("several topics could be meant; give ", flag, " with one of: ", ListOf(likely)));
}

}  // namespace

absl::StatusOr<BagTopics> ChooseTopics(const std::map<std::string, CameraTopic>& topics,
                                       const BagTopics& given) {
  TopicNames images;
  TopicNames depths;
  TopicNames infos;
  for (const auto& [name, topic] : topics) {
    TopicNames& pictures = topic.content == RosContent::kDepth ? depths : images;
    (topic.type == RosType::kCameraInfo ? infos : pictures).push_back(name);
  }
  if (images.empty() || depths.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a bag needs ROS 2 topics of images and of depth; its images are: ", ListOf(images),
        "; its depth is: ", ListOf(depths)));
  }
  BagTopics chosen;
  TopicNames likely = images;
  Prefer(likely, [&](const auto& name) { return topics.at(name).content == RosContent::kColour; });
  ASSIGN_OR_RETURN(chosen.image, OneTopic("--image-topic", given.image, images, likely));
  const auto shares_frame = [&](const std::string& name) {
    return topics.at(name).frame_id == topics.at(chosen.image).frame_id;
  };

  likely = depths;
  Prefer(likely, shares_frame);
  Prefer(likely, [](const std::string& name) {
    return absl::StrContains(name, "aligned") || absl::StrContains(name, "registered");
  });
  ASSIGN_OR_RETURN(chosen.depth, OneTopic("--depth-topic", given.depth, depths, likely));

  // A camera publishes camera_info beside its image, and aligned depth has a copy of it.
  likely = infos;
  const auto beside_image = [&](const std::string& name) {
    const size_t folder = name.rfind('/') + 1;
    const std::string_view image = chosen.image;
    return image.starts_with(name.substr(0, folder)) && (folder > 1 || image.rfind('/') < folder);
  };
  std::erase_if(likely,
                [&](const auto& name) { return !shares_frame(name) && !beside_image(name); });
  Prefer(likely, beside_image);
  Prefer(likely, shares_frame);
  ASSIGN_OR_RETURN(chosen.camera_info,
                   OneTopic("--camera-info-topic", given.camera_info, infos, likely));
  return chosen;
}

}  // namespace fathom
