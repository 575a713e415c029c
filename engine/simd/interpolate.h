#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Bilinear, with pixel centres aligned, as cv::resize. OpenCV's own asks the CPU for its vendor on
// every call, which in a virtual machine takes longer than resizing a small plane.
cv::Mat1f ResizePlane(const cv::Mat1f& plane, cv::Size size);

// Pools where `size` divides the plane's, and otherwise resizes. Returns `plane` itself if it has
// `size`.
cv::Mat1f ResamplePlane(const cv::Mat1f& plane, cv::Size size);

// Adds `column`, stretched to the height of `plane`, to each of its columns.
void AddToRows(const cv::Mat1f& column, cv::Mat1f& plane);

// As ResizePlane, into memory that has the wanted size.
void ResizePlaneInto(const cv::Mat1f& plane, cv::Mat1f& out);

// Only the part of ResizePlane(plane, size) that `out` covers, with its corner at `corner`.
void ResizePartInto(const cv::Mat1f& plane, cv::Size size, cv::Point corner, cv::Mat1f& out);

}  // namespace fathom
