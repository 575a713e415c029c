// Defines each option of a request once. The command line's flags, HTTP's query and Python's
// keywords all come from this table, so a new option is one more row.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/status.h"
#include "fathom/v1/depth.pb.h"

namespace fathom {

// These are bits, which say what kinds of call take an option.
enum OptionUse : uint8_t {
  kForDepth = 1,
  kForStereo = 2,
  kForStreams = 4,
  kForFrames = 8,  // One frame of a stream may have this option for itself.
  kForRawPixels = 16,
};

// The value of an option of this form is a file's contents, and never its path.
inline constexpr std::string_view kFileForm = "FILE";

struct RequestOption {
  std::string_view name;
  int uses;
  std::string_view form;  // This names the value, as in X,Y,METRES. It is empty for a flag.
  std::string help;
  // Checks all that can be checked without an image. A single request is the `each_frame`.
  absl::Status (*set)(std::string_view text, v1::StreamSettings& settings);
  std::span<const std::string_view> choices;
  bool repeats = false;
};

std::span<const RequestOption> RequestOptions();

// `name` must be the name of one of RequestOptions().
const RequestOption& RequestOptionNamed(std::string_view name);

// Returns a name as the table spells it: in lower case, with hyphens in place of underscores.
std::string OptionName(std::string_view typed);

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// Sets each option by its name. Refuses one that is unknown, is not for any of `uses`, or is given
// twice.
absl::Status SetOptions(const NamedValues& options, int uses, v1::StreamSettings& settings);

}  // namespace fathom
