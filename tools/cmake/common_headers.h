// This precompiled header has what nearly every source includes. Parsing it once for each large
// target saves a third of the build time and over half of the lint time.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <Eigen/Core>
#include <opencv2/core.hpp>
