// What the shim costs its compiler, for `gimbal bench build`. Nothing is measured unless
// $GIMBAL_COST_LOG names a file.
#pragma once

#include "gcc.h"

namespace gimbal {

// Adds the time of its own life to a sum, if it is given one.
class Stopwatch {
 public:
  Stopwatch(clockid_t clock, int64_t* sum) : clock_(clock), sum_(sum) {
    if (sum_) *sum_ -= now();
  }
  Stopwatch(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (sum_) *sum_ += now();
  }

 private:
  int64_t now() const;

  clockid_t clock_;
  int64_t* sum_;
};

class Cost {
 public:
  // Each lasts as long as its result. One of a kind must end before the next begins.
  Stopwatch working() { return {CLOCK_THREAD_CPUTIME_ID, log_ ? &cpu_ : nullptr}; }
  Stopwatch waiting() { return {CLOCK_MONOTONIC, log_ ? &waited_ : nullptr}; }

  // Appends a line with the two sums, in nanoseconds.
  void write() const;

 private:
  const char* log_ = getenv("GIMBAL_COST_LOG");
  int64_t cpu_ = 0, waited_ = 0;
};

}  // namespace gimbal
