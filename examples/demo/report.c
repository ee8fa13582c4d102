#include "calc.h"

#include <stdio.h>
#include <stdlib.h>

void report(const char *expression, long value) {
  printf("%s = %ld\n", expression, value);
  // forbid-calls reports this call.
  if (getenv("CALC_DATE") && system("date") != 0)
    perror("date");
}
