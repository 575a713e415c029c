#pragma once

#include <opencv2/core.hpp>

namespace fathom {

// Turns off OpenCV's Intel primitives on this thread, for a scope. Each call to one asks the CPU
// for its vendor, which in a virtual machine takes longer than the work on planes as small as ours.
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
