// PNG is also what photographs are saved as. The PNGs of `fathom estimate` carry a mark, so that
// they are never taken for a photograph, wherever they are moved.
#pragma once

#include <filesystem>
#include <string>

namespace fathom {

// Adds the text chunk "Software: Fathom" after the header.
std::string MarkPng(std::string png);

bool IsMarkedPng(const std::filesystem::path& path);

}  // namespace fathom
