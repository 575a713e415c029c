#pragma once

#include <string>

namespace fathom {

// Orders names as the numbers in them do, so that 9.png comes before 10.png. Digits after a point
// between two numbers are a fraction, as in a time stamp.
bool NaturalLess(const std::string& a, const std::string& b);

}  // namespace fathom
