// Detects camera raw files, whose sensor data Fathom does not develop.
#pragma once

#include <filesystem>
#include <string_view>

namespace fathom {

// Detects a raw file by its contents. Many raw files are TIFFs whose first image is only a preview.
bool IsCameraRaw(std::string_view bytes);

bool HasCameraRawExtension(const std::filesystem::path& path);

}  // namespace fathom
