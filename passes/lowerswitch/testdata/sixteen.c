#include <stdio.h>

#define ARM(n) case 10 * n: return n * n;
#define FOUR(n) ARM((n)) ARM((n + 1)) ARM((n + 2)) ARM((n + 3))

int pick(int x) {
  switch (x) { FOUR(1) FOUR(5) FOUR(9) FOUR(13) }
  return -1;
}

int main(void) {
  for (int x = 0; x < 170; x++) printf("%d\n", pick(x));
}
