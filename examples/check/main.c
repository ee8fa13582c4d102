#include <stdlib.h>

void show(const char *path);

int main(void) {
  show(getenv("DOCUMENT"));
  return 0;
}
