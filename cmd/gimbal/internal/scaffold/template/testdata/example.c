#include <stdio.h>
#include <string.h>

void greet(const char *name) {
  char line[32];
  strcpy(line, name); // want "strcpy does not know the size of &line"
  puts(line);
}

int main(void) {
  greet("hello");
  return 0;
}
