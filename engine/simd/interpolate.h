#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Resizes bilinearly with pixel centres aligned, like cv::resize. OpenCV's version queries the CPU
// vendor on every call, which in a virtual machine takes longer than resizing a small plane.
cv::Mat1f ResizePlane(const cv::Mat1f& plane, cv::Size size);

// Average-pools if `size` divides the plane's size, and otherwise resizes bilinearly. Returns
// `plane` itself if it already has `size`.
cv::Mat1f ResamplePlane(const cv::Mat1f& plane, cv::Size size);

// Stretches `column` to the height of `plane` and adds it to every column of `plane`.
void AddToRows(const cv::Mat1f& column, cv::Mat1f& plane);

// Resizes like ResizePlane into `out`, which must already have the target size.
void ResizePlaneInto(const cv::Mat1f& plane, cv::Mat1f& out);

// Fills `out` with the rows of ResizePlane(plane, size) that start at `first_row`.
void ResizeRowsInto(const cv::Mat1f& plane, cv::Size size, int first_row, cv::Mat1f& out);

}  // namespace fathom
