enum { STATUS_OUT_OF_FUEL = 124 };

SLOW_PATH static void run_out(const char* where) {
  char buffer[24];
  STOP(STATUS_OUT_OF_FUEL, "GIMBAL_FUEL=", limit_text(&buffer), " ran out in the loop at ", where);
}

__attribute__((noinline)) static void burn(const char* where) {
  if (!mode_is(ON) && !start_counting("GIMBAL_FUEL=", 0, "a number of iterations")) return;
  if (count_one() > limit) run_out(where);
}

HOOK void __gimbal_loop_check(const char* where) {
  if (!mode_is(OFF)) burn(where);
}
