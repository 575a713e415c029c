#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Turns off OpenCV's use of Intel IPP on this thread, for a scope. Each IPP call queries the CPU's
// vendor, which in a virtual machine takes longer than processing images as small as ours.
class WithoutIpp {
 public:
  WithoutIpp() { cv::ipp::setUseIPP(false); }
  ~WithoutIpp() { cv::ipp::setUseIPP(was_on_); }
  WithoutIpp(const WithoutIpp&) = delete;
  WithoutIpp& operator=(const WithoutIpp&) = delete;

 private:
  bool was_on_ = cv::ipp::useIPP();
};

}  // namespace fathom
