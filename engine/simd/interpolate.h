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

// Only those rows of ResizePlane(plane, size) that fit in `out`, from `first_row` on.
void ResizeRowsInto(const cv::Mat1f& plane, cv::Size size, int first_row, cv::Mat1f& out);

}  // namespace fathom
