#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct request {
  int id;
  char name[32];
  char body[64];
  const char *command, *label;
};

extern char setting[64];

void receive(int fd, struct request *r);
void fill(char *out, size_t size);
void lookup(const char *name, char **out);
const char *same(const char *text);
const char *either(int first, const char *a, const char *b);
char *copy(const char *text);
void copy_bytes(char *to, const char *from);
struct request *new_request(const char *command);
struct request by_value(const char *command);
void run(const char *command);
void run_request(struct request r);
void run_formatted(const char *format, ...);
void say(const char *format, ...);
void run_if(int really, const char *command);
void configure(void);
void odd(int n, const char *command);
__attribute__((gimbal("cleans"))) char *quote(const char *text);
__attribute__((gimbal("cleans=1"))) void scrub(char *text);
__attribute__((gimbal("source"))) char *message(void);
void query(void *db, const char *text);
