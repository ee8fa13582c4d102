#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void* volatile kept;

static void show(const char* what, long result) {
  printf("%s %ld%s%s\n", what, result, errno ? ": " : "", errno ? strerror(errno) : "");
  errno = 0;
}

int main(void) {
  errno = 0;
  for (int i = 0; i < 2; i++) show("malloc", !!(kept = malloc(8)));
  show("write", write(1, "made\n", 5));
  char buffer[4];
  volatile size_t none = 0;
  show("read", read(0, buffer, none));
}
