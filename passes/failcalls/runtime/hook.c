static const int error_numbers[] = {ERROR_NAMES};

SLOW_PATH static int fail(const char* callee, const char* where, int error) {
  SAY("GIMBAL_FAIL=", limit_text, " fails the call to ", callee, " at ", where);
  errno = error_numbers[error];
  return 1;
}

static void start(void) {
  start_counting("GIMBAL_FAIL=", 1, "the number of a call, counted from 1");
}

AT_START(__gimbal_start_fail, start)

HOOK int __gimbal_should_fail(const char* callee, const char* where, int error) {
  return counting && count_one() == limit && fail(callee, where, error);
}
