#include <stdio.h>
#include <stdlib.h>

__attribute__((naked)) static int seven(void) { asm("mov $7, %eax; ret"); }

static int eight(void) { return 8; }

static int (*volatile choices[])(void) = {seven, eight};

// This is instrumented, and runs as early as the resolver does.
__attribute__((noipa)) static int last(int (*volatile* all)(void)) {
  int n = 0;
  while (all[n] != eight) n++;
  return n;
}

static void* resolve(void) {
  void* choice = 0;
  for (int i = 0; i <= last(choices); i++) choice = choices[i];
  return choice;
}

int chosen(void) __attribute__((ifunc("resolve")));

int main(void) {
  for (volatile int i = 0; i < 100; i++) continue;
  printf("%d %d\n", seven(), chosen());
}
