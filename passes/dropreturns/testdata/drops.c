#include <stdio.h>
#include <string.h>

struct big { long a[6]; };
static int total;

static int plain(int x) { // want "result dropped"
  total += x;
  return x * x + total;
}

static int recursive(int n) { // want "result dropped"
  if (n == 0) return 0;
  total += n;
  return recursive(n - 1) * 3 + 1;
}

static int odd(int n);
static int even(int n) { total++; return n ? odd(n - 1) : 1; } // want "result dropped"
static int odd(int n) { total += 2; return n ? even(n - 1) : 0; } // want "result dropped"

static unsigned looped(const char *s) { // want "result dropped"
  unsigned hash = 0;
  for (; *s; s++) hash = hash * 31 + *s, total++;
  return hash + strlen(s);
}

static struct big record(int n) { // want "result dropped"
  struct big b = {{n}};
  total += n;
  return n ? record(n - 1) : b;
}

static int inner(void) { return ++total; } // want "result dropped"
__attribute__((const)) static int square(int x) { return x * x; } // want "result dropped"
static int outer(void) { return square(inner()); } // want "result dropped"

static volatile int port;
static int reads_port(void) { return port; } // want "result dropped"

static int used(void) { return total; } // want "result kept: a caller uses it"
static int used_once(void) { return ++total; } // want "result kept: a caller uses it"
static struct big used_record(void) { return (struct big){{1, total}}; } // want "result kept: a caller uses it"
static struct big relayed_record(void) { return used_record(); } // want "result kept: a caller uses it"
static int relayed(void) { return 7; } // want "result kept: a caller uses it"
static int relays(void) { return relayed() + 1; } // want "result kept: a caller uses it"

static int steers_itself(int n) { // want "result kept: a caller uses it"
  if (n && steers_itself(n - 1) == 2) total += 100;
  return n;
}

int main(void) {
  plain(3);
  int ignored = plain(4) + 1;
  (void)ignored;
  recursive(5), even(7), looped("text"), record(3), outer(), reads_port(), used_once(), steers_itself(5);
  struct big b = relayed_record();
  printf("%d %ld %d\n", used(), b.a[1], relays());
  printf("%d\n", used_once());
}
