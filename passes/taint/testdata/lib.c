#include "lib.h"

char setting[64];

void receive(int fd, struct request *r) { recv(fd, r->body, sizeof r->body, 0); }
void fill(char *out, size_t size) { if (!fgets(out, size, stdin)) exit(1); }
void lookup(const char *name, char **out) { *out = getenv(name); }
const char *same(const char *text) { return text; }
const char *either(int first, const char *a, const char *b) { return first ? a : b; }

char *copy(const char *text) {
  char *p = malloc(strlen(text) + 1);
  if (p) memcpy(p, text, strlen(text) + 1);
  return p;
}

void copy_bytes(char *to, const char *from) {
  while (*from) *to++ = *from++;
  *to = 0;
}

struct request *new_request(const char *command) {
  struct request *r = calloc(1, sizeof *r);
  if (!r) return NULL;
  r->command = command;
  r->label = "true";
  return r;
}

struct request by_value(const char *command) { return (struct request){.command = command, .label = "true"}; }

void run(const char *command) {
  system(command); // want `^input from getenv reaches the command of system, by way of two_callers$` `by way of other_caller$`
}

void run_request(struct request r) {
  system(r.label);
  system(r.command); // want `by way of structs_by_value`
}

void run_formatted(const char *format, ...) {
  char line[100];
  va_list ap;
  va_start(ap, format);
  vsnprintf(line, sizeof line, format, ap);
  va_end(ap);
  system(line); // want `by way of variadic`
}

void say(const char *format, ...) {
  va_list ap;
  va_start(ap, format);
  vfprintf(stderr, format, ap); // want `format of vfprintf, by way of variadic`
  va_end(ap);
}

void run_if(int really, const char *command) {
  if (really) system(command); // want `by way of really`
}

void configure(void) { strncpy(setting, getenv("S"), sizeof setting - 1); }

static void even(int n, const char *command) {
  if (n == 0) system(command); // want `by way of recursive`
  else odd(n - 1, command);
}
void odd(int n, const char *command) { if (n) even(n - 1, command); }

char *quote(const char *text) { return strdup(text); }
void scrub(char *text) { (void)text; }
char *message(void) { return ""; }
void query(void *db, const char *text __attribute__((gimbal("sink")))) { (void)db, (void)text; }
