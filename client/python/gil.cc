#include "client/python/gil.h"

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

#include <utility>

namespace fathom {
namespace {

thread_local PyThreadState* released = nullptr;

// Before version 3.14, Python ends a daemon thread that wants the GIL during shutdown. Unwinding
// through the binding would abort the process, so the thread waits for the end instead.
void TakeGil() {
  try {
    PyEval_RestoreThread(std::exchange(released, nullptr));
  } catch (abi::__forced_unwind&) {
    while (true) pause();
  }
}

}  // namespace

void RunWithoutGil(const std::function<void()>& work) {
  released = PyEval_SaveThread();
  work();
  TakeGil();
}

bool SignalRaised() {
  if (released == nullptr) return false;
  TakeGil();
  const bool raised = PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
  released = PyEval_SaveThread();
  return raised;
}

}  // namespace fathom
