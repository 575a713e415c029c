#pragma once

#include <string>
#include <string_view>

namespace fathom {

// In lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

}  // namespace fathom
