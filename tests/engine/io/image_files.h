// Image files with metadata, and of kinds, that OpenCV does not write.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <lcms2.h>
#include <opencv2/core.hpp>

#include "engine/io/image/colour.h"

namespace fathom {

// `value` in `length` bytes, the most significant first.
std::string BigEndian(uint64_t value, int length);

// A TIFF directory. Each number is stored as a 32-bit integer or, if it has one, as a fraction.
struct Tags {
  std::map<int, double> numbers;
  std::map<int, std::string> texts;
};

// An EXIF block, without its prefix.
std::string ExifBlock(Tags main, const Tags& camera);

// Uncompressed, from 8 or 16 bits of grey or BGR, with any alpha last. The tags follow the pixels.
std::string Tiff(const cv::Mat& samples, Tags main = {}, const Tags& camera = {});

// A JPEG, PNG or WebP with an EXIF block, an ICC profile, or both.
std::string WithMetadata(const std::string& extension, const cv::Mat& image,
                         const std::string& exif, const std::string& icc = "");

// Closes `profile`, and returns its bytes.
std::string SavedProfile(cmsHPROFILE profile);

// `png` with one more chunk after its header.
std::string WithChunk(const std::string& png, const std::string& type, const std::string& data);

struct AvifOptions {
  int orientation = 1;
  std::string exif;
  ColourSpace colour;
};

// From BGR or BGRA. HEIC is the same container around another codec, whose encoder we do not
// install.
std::string Avif(const cv::Mat& samples, const AvifOptions& options = {});

}  // namespace fathom
