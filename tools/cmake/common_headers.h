// What nearly every source includes. It is parsed once for each large target, which saves a third
// of the time of building and over half of linting.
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
