#include "engine/base/natural_order.h"

#include <algorithm>

#include "tests/support/support.h"

namespace fathom {
namespace {

TEST(NaturalOrder, FollowsFrameNumbersAndTimeStamps) {
  const std::vector<std::string> sorted = {"",          "1.25.png", "1.5.png", "2.125.png",
                                           "9.png",     "09.png",   "10.png",  "011.png",
                                           "a2/10.png", "a10/9.png"};
  for (int i = 0; i < sorted.size(); ++i) {
    for (int k = 0; k < sorted.size(); ++k)
      EXPECT_EQ(NaturalLess(sorted[i], sorted[k]), i < k) << sorted[i] << " and " << sorted[k];
  }
}

TEST(NaturalOrder, IsATotalOrder) {
  cv::RNG random(1);
  std::vector<std::string> names(300);
  for (std::string& name : names) {
    for (int i = random(6); i > 0; --i) name += "0019._a"[random(7)];
  }
  std::ranges::stable_sort(names, NaturalLess);
  for (int i = 0; i < names.size(); ++i) {
    for (int k = 0; k < i; ++k) {
      ASSERT_EQ(NaturalLess(names[k], names[i]), names[k] != names[i])
          << names[k] << " " << names[i];
      ASSERT_FALSE(NaturalLess(names[i], names[k]));
    }
  }
}

}  // namespace
}  // namespace fathom
