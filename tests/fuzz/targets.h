// A fuzz target for each parser of our own. None may crash, hang or take much memory on any bytes.
#pragma once

#include <span>
#include <string_view>

namespace fathom {

struct FuzzTarget {
  std::string_view name;
  bool (*parse)(std::string_view bytes);  // Whether they were valid.
};

std::span<const FuzzTarget> FuzzTargets();

}  // namespace fathom
