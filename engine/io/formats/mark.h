// Marks the PNGs that `fathom estimate` writes. Input photographs can be PNGs too, and the mark
// keeps a result from being mistaken for one, wherever the file is moved.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fathom {

// Adds the text chunk "Software: Fathom" after the header.
std::string MarkPng(std::string png);

bool IsMarkedPng(const std::filesystem::path& path);

// A 16-bit grey map of inverse depth would otherwise look just like one of millimetres.
std::string MarkAsGrey(std::string png);
bool IsMarkedAsGrey(std::string_view file);

}  // namespace fathom
