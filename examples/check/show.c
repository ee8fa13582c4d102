#include <stdio.h>
#include <stdlib.h>

void show(const char *path) {
  char command[256];
  snprintf(command, sizeof command, "less %s", path);
  system(command); // the bug: path may hold a command of its own
}
