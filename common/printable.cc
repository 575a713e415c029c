#include "common/printable.h"

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include <absl/strings/str_format.h>

namespace fathom {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<uint32_t> code;  // The code point is absent if the byte is not valid UTF-8.
};

// Removes and returns the first character of `text`. Overlong forms and surrogates are not valid
// UTF-8 (RFC 3629).
Character TakeCharacter(std::string_view& text) {
  // The smallest valid code point, indexed by the length of the encoding in bytes.
  constexpr std::array<uint32_t, 5> kMinCode = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t ones = std::countl_one(lead);
  uint32_t code = lead & (0x7f >> ones);
  bool valid = ones != 1 && ones < kMinCode.size() && ones <= text.size();
  for (size_t i = 1; valid && i < ones; ++i) {
    valid = (text[i] & 0xc0) == 0x80;
    code = code << 6 | (text[i] & 0x3f);
  }
  valid = valid && code >= kMinCode[ones] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  const std::string_view bytes = text.substr(0, valid && ones > 0 ? ones : 1);
  text.remove_prefix(bytes.size());
  return {bytes, valid ? std::optional(code) : std::nullopt};
}

// Returns true for C0 and C1 controls, Unicode line separators and bidirectional overrides.
bool IsControl(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string Escape(std::string_view text, bool keep_line_ends) {
  std::string shown;
  while (!text.empty()) {
    const auto [bytes, code] = TakeCharacter(text);
    if (code && (!IsControl(*code) || (keep_line_ends && code == '\n'))) {
      shown += bytes;
    } else {
      for (const uint8_t byte : bytes) absl::StrAppendFormat(&shown, "\\x%02x", byte);
    }
  }
  return shown;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    if (!TakeCharacter(text).code) return false;
  }
  return true;
}

std::string Printable(std::string_view text) { return Escape(text, /*keep_line_ends=*/false); }

std::string PrintableLines(std::string_view text) { return Escape(text, /*keep_line_ends=*/true); }

std::string PrintableJson(std::string_view json) {
  std::string shown;
  while (!json.empty()) {
    const auto [bytes, code] = TakeCharacter(json);
    shown += code && IsControl(*code) ? absl::StrFormat("\\u%04x", *code) : std::string(bytes);
  }
  return shown;
}

}  // namespace fathom
