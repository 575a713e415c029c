// File names come from users' disks and may hold any bytes. These functions make them safe to show.
#pragma once

#include <string>
#include <string_view>

namespace fathom {

bool IsUtf8(std::string_view text);

// Returns valid UTF-8 that a terminal or a web page shows as one line. Control characters,
// bidirectional overrides and invalid UTF-8 are escaped byte by byte as \xNN.
std::string Printable(std::string_view text);

// Escapes text like Printable(), but keeps newlines.
std::string PrintableLines(std::string_view text);

// Escapes control characters and bidirectional overrides as \uNNNN, so the JSON still parses to the
// same value. `json` must be valid UTF-8.
std::string PrintableJson(std::string_view json);

}  // namespace fathom
