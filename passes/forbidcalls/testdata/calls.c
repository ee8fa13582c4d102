#include <stdlib.h>

char *gets(char *);
int renamed(void) __asm__("real_name");
#define RUN(command) system(command)

static inline void prompt(char *line) {
  gets(line); // want "call to forbidden function 'gets'"
}

int work(char *line) {
  prompt(line);
  prompt(line);
  RUN(line);                          // want "'system'"
  renamed();                          // want "'renamed'"
  return system(line) + system("ls"); // want "'system'" "'system'"
}

int (*address_only(void))(const char *) { return system; }
