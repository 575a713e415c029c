// Telling a camera's raw file, whose sensor data Fathom does not develop, from a picture.
#pragma once

#include <filesystem>
#include <string_view>

namespace fathom {

// Many are TIFF files, whose first image is only a preview.
bool IsCameraRaw(std::string_view bytes);

bool HasCameraRawExtension(const std::filesystem::path& path);

}  // namespace fathom
