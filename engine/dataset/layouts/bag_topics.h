// Chooses the topics of a ROS bag that make pairs.
#pragma once

#include <map>

#include "engine/dataset/layouts/pair_files.h"
#include "engine/io/bag/ros_images.h"

namespace fathom {

// Describes a topic by its first message.
struct CameraTopic {
  RosType type = RosType::kOther;
  RosContent content = RosContent::kColour;  // This means nothing for a camera_info topic.
  std::string frame_id;
};

// Fills in the topics that `given` leaves empty. Where several could be meant, the error lists
// them. The result has no camera_info if the bag has none for its image.
absl::StatusOr<BagTopics> ChooseTopics(const std::map<std::string, CameraTopic>& topics,
                                       const BagTopics& given);

}  // namespace fathom
