// SHAPE names the loop to run. Each goes round ten times.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noipa))

static volatile int turns;
static jmp_buf again;

KEEP static int more(void) { return turns++ < 10; }

KEEP static void plain(void) {
  while (more()) {}
}

KEEP static void two_back_edges(void) {
top:
  if (turns % 2 && more()) goto top;
  if (turns <= 10 && more()) goto top;
}

KEEP static void irreducible(void) {
  if (turns) goto second;
first:
  if (!more()) return;
second:
  if (more()) goto first;
}

KEEP static void computed(void) {
  static void* const next[] = {&&done, &&top};
top:
  goto* next[more()];
done:;
}

KEEP static void assembly(void) {
top:
  asm goto("test %0, %0; jnz %l1" ::"r"(more()) : "cc" : top);
}

KEEP static void jump_back(void) { longjmp(again, 1); }

KEEP static void long_jump(void) {
  setjmp(again);
  if (more()) jump_back();
}

KEEP static void recursive(void) {
  if (more()) recursive();
  turns += 0;
}

__attribute__((noipa, no_instrument_function)) static void exempt(void) {
  while (more()) {}
}

int main(void) {
  const char* shape = getenv("SHAPE") ?: "plain";
#define TRY(name) \
  if (!strcmp(shape, #name)) name()
  TRY(plain);
  TRY(two_back_edges);
  TRY(irreducible);
  TRY(computed);
  TRY(assembly);
  TRY(long_jump);
  TRY(recursive);
  TRY(exempt);
  printf("%d\n", turns);
}
