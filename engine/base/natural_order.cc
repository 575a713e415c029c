#include "engine/base/natural_order.h"

#include <algorithm>
#include <string_view>
#include <tuple>

#include <absl/strings/ascii.h>

namespace fathom {

bool NaturalLess(const std::string& a, const std::string& b) {
  size_t start = std::ranges::mismatch(a, b).in1 - a.begin();
  while (start > 0 && absl::ascii_isdigit(a[start - 1])) --start;
  const bool fraction = start > 1 && a[start - 1] == '.' && absl::ascii_isdigit(a[start - 2]);
  if (fraction || !absl::ascii_isdigit(a[start]) || !absl::ascii_isdigit(b[start])) return a < b;
  const auto number = [start](std::string_view name) {
    const std::string_view digits =
        name.substr(0, name.find_first_not_of("0123456789", start)).substr(start);
    const std::string_view value =
        digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
    return std::tuple(value.size(), value, digits.size(), name);
  };
  return number(a) < number(b);
}

}  // namespace fathom
