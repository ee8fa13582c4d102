enum { STATUS_OUT_OF_FUEL = 124 };

SLOW_PATH static void run_out(const char* where) {
  STOP(STATUS_OUT_OF_FUEL, "GIMBAL_FUEL=", limit_text, " ran out in the loop at ", where);
}

static void start(void) { start_counting("GIMBAL_FUEL=", 0, "a number of iterations"); }

AT_START(__gimbal_start_fuel, start)

HOOK void __gimbal_loop_check(const char* where) {
  if (counting && count_one() > limit) run_out(where);
}
