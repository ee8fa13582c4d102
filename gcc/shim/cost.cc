#include "cost.h"

namespace gimbal {

int64_t Stopwatch::now() const {
  timespec time = {};
  clock_gettime(clock_, &time);
  return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec;
}

void Cost::write() const {
  int file = log_ ? open(log_, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (file < 0) return;
  dprintf(file, "%lld %lld\n", static_cast<long long>(cpu_), static_cast<long long>(waited_));
  close(file);
}

}  // namespace gimbal
