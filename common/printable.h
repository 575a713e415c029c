// Names come from users' disks and may hold any bytes. These make them safe to show.
#pragma once

#include <string>
#include <string_view>

namespace fathom {

bool IsUtf8(std::string_view text);

// Valid UTF-8 that a terminal or a page shows as one line of text. Each byte of a control character
// or of a code that reorders text, and each byte that is not UTF-8, is spelled as \xNN.
std::string Printable(std::string_view text);

// The same, but for line ends, which are kept.
std::string PrintableLines(std::string_view text);

// For JSON that is valid UTF-8: spells those characters as \uNNNN, which parses to the same value.
std::string PrintableJson(std::string_view json);

}  // namespace fathom
