static const int error_numbers[] = {ERROR_NAMES};

SLOW_PATH static int fail(const char* callee, const char* where, int error) {
  char buffer[24];
  SAY("GIMBAL_FAIL=", limit_text(&buffer), " fails the call to ", callee, " at ", where);
  errno = error_numbers[error];
  return 1;
}

__attribute__((noinline)) static int count_call(const char* callee, const char* where, int error) {
  if (!mode_is(ON) && !start_counting("GIMBAL_FAIL=", 1, "the number of a call, counted from 1"))
    return 0;
  return count_one() == limit && fail(callee, where, error);
}

HOOK int __gimbal_should_fail(const char* callee, const char* where, int error) {
  return !mode_is(OFF) && count_call(callee, where, error);
}
