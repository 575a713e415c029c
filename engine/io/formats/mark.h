// Marks the PNGs that `fathom estimate` writes. Input photographs can be PNGs too, and the mark
// keeps a result from being mistaken for one, wherever the file is moved.
#pragma once

#include <filesystem>
#include <string>

namespace fathom {

// Adds the text chunk "Software: Fathom" after the header.
std::string MarkPng(std::string png);

bool IsMarkedPng(const std::filesystem::path& path);

}  // namespace fathom
