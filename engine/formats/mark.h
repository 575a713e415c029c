// PNG is also what photographs and sensors' depth maps are saved as. Ours carry a mark, so that
// they are never taken for a photograph, and nothing else is ever replaced by one.
#pragma once

#include <filesystem>
#include <string>

namespace fathom {

// Adds the text chunk "Software: Fathom" after the header.
std::string MarkPng(std::string png);

bool IsMarkedPng(const std::filesystem::path& path);

}  // namespace fathom
