// None of these tests for failure. GCC must not warn of what only the pass makes possible.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char* copy(const char* text, size_t size) { return memcpy(malloc(size), text, size); }

char* greeting(void) {
  char* text = malloc(16);
  strcpy(text, "hello");
  puts(text);
  return text;
}

int* counters(void) {
  int* all = malloc(4 * sizeof *all);
  all[3] = 1;
  return all;
}

void echo(void) {
  char line[32], other[32];
  ssize_t size = read(0, line, sizeof line - 1);
  line[size] = 0;
  memcpy(other, line, size + 1);
  puts(other);
}

void print(const char* text) { printf("%s!\n", strdup(text)); }
