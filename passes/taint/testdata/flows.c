#include "lib.h"

void direct(int fd) {
  char line[64];
  system(getenv("A")); // want `^input from getenv reaches the command of system$`
  if (read(fd, line, sizeof line) < 0) return;
  printf("%s", line);
  printf(line + 2); // want `^input from read reaches the format of printf$`
  strcpy(line, "true");
  system(line);
}

void scanned(void) {
  char word[64], line[80], *text = NULL;
  size_t size = 0;
  int n;
  if (scanf("%d %63s", &n, word) != 2 || getline(&text, &size, stdin) < 0) return;
  sprintf(line, "sleep %d", n);
  system(line);
  sprintf(line, "sleep %*d %s", n, atoi(word), "x");
  system(line);
  snprintf(line, sizeof line, "%d%% %s", n, word);
  system(line);               // want `from (__isoc.._)?scanf`
  pclose(popen(text, "r"));   // want `from getline reaches the command of popen`
}

void appended(void) {
  char line[64] = "ls ";
  strcat(line, getenv("A"));
  strcat(line, " -l");
  system(line); // want `from getenv`
  line[0] = 0;
  strcat(line, "true");
  system(line);
}

void fields(int fd) {
  struct request r = {.name = "true"}, other;
  receive(fd, &r);
  system(r.name);
  system(r.body); // want `from recv`
  other = r;
  system(other.name);
  system(other.body); // want `from recv`
  memset(&r, 0, sizeof r);
  system(r.body);
  memcpy(&r, &other, sizeof r);
  system(r.name);
  system(r.body); // want `from recv`
  if (read(fd, &other, sizeof other) > 0) system(other.name); // want `from read`
}

void out_parameters(struct request *r) {
  char *value = NULL;
  fill(r->name, sizeof r->name);
  system(r->body);
  system(r->name); // want `from fgets`
  lookup("A", &value);
  if (value) system(value); // want `from getenv`
}

void two_callers(void) {
  const char *input = same(getenv("A")), *fixed = same("true");
  system(fixed);
  run(fixed);
  run(input);
  system(either(0, input, fixed));
  system(either(1, input, fixed)); // want `from getenv`
}
void other_caller(void) { run(getenv("B")); }
void harmless_caller(void) { run("true"); }

void copies(void) {
  char line[64], fixed[64];
  system(copy("true"));
  system(copy(getenv("A")));   // want `from getenv`
  system(strdup(getenv("A"))); // want `from getenv`
  copy_bytes(fixed, "true");
  copy_bytes(line, getenv("A"));
  system(fixed);
  system(line);                    // want `from getenv`
  system(strchr(line, ' ') + 1);   // want `from getenv`
  for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) system(word); // want `from getenv`
}

void characters(void) {
  char line[64];
  int n = 0, c;
  while ((c = getchar()) != EOF && n < 63) line[n++] = c;
  line[n] = 0;
  system(line); // want `from getchar`
}

void on_the_heap(void) {
  struct request *bad = new_request(getenv("A")), *good = new_request("true");
  system(good->command);
  system(bad->label);
  system(bad->command); // want `from getenv`
}

void structs_by_value(void) { run_request(by_value(getenv("A"))); }
void harmless_struct(void) { run_request(by_value("true")); }

void variadic(void) {
  run_formatted("ls %s", getenv("A"));
  say(getenv("A"));
}
void harmless_variadic(void) {
  run_formatted("sleep %d", atoi(getenv("A")));
  say("%s", getenv("A"));
}

void really(void) { run_if(1, getenv("A")); }
void not_really(void) { run_if(0, getenv("A")); }
void recursive(int n) { odd(n, getenv("A")); }

void correlated(int trusted) {
  const char *command = trusted ? "true" : getenv("A");
  puts(command);
  if (trusted) system(command);
}

void second_turn(int n) {
  const char *command = "true";
  for (int i = 0; i < n; i++) {
    system(command); // want `from getenv`
    command = getenv("A");
  }
}

void arrays(int n) {
  const char *list[8];
  for (int i = 0; i < 100; i++) list[i % 8] = getenv("A");
  system(list[n]); // want `from getenv`
}

void in_a_global(void) {
  configure();
  system(setting); // want `from getenv`
}

// Nothing says in which order these two run.
static const char *saved;
void on_start(void) { saved = getenv("A"); }
void on_stop(void) { system(saved); } // want `from getenv`

void programs(void) {
  char *input = getenv("A"), *shell[] = {"sh", "-c", input, NULL}, *ls[] = {"ls", "-c", input, NULL};
  execlp("ls", "ls", input, NULL);
  execvp(ls[0], ls);
  execl("/bin/sh", "sh", "-c", input, NULL); // want `command of execl`
  execv("/bin/sh", shell);                   // want `command of execv`
  execvp(input, ls);                         // want `command of execvp`
}

void annotated(void) {
  char *text = message();
  system(quote(text));
  query(text, "select");
  query(NULL, text); // want `^input from message reaches the command of query$`
  scrub(text);
  system(text);
}

void handler(const char *text __attribute__((gimbal("source")))) {
  system(text); // want `^input from text reaches`
}

// One source and one sink are one finding, however many callers bring them together.
struct stream {
  int (*read)(void *from, char *to, int size);
  void *from;
  char buffer[64], *next;
};
static int read_file(void *from, char *to, int size) { return fread(to, 1, size, from); }
void open_stream(struct stream *s, FILE *f) { s->read = read_file, s->from = f; }
static void refill(struct stream *s) {
  s->read(s->from, s->buffer, sizeof s->buffer);
  s->next = s->buffer;
}
static int next_byte(struct stream *s) {
  if (s->next == s->buffer + sizeof s->buffer) refill(s);
  return *s->next ? *s->next++ : -1;
}
static void run_line(struct stream *s) {
  char line[16];
  for (int i = 0; i < 16; i++) line[i] = next_byte(s) | 0x20;
  system(line); // want `^input from fread reaches the command of system$`
}
void first_reader(struct stream *s) { refill(s), run_line(s); }
void second_reader(struct stream *s) { refill(s), run_line(s); }

void growing_list(int n) {
  struct request *list = NULL;
  for (int i = 0; i < n; i++) {
    list = realloc(list, (i + 1) * sizeof *list);
    list[i].command = copy(getenv("A"));
    list[i].label = "true";
  }
  for (int i = 0; i < n; i++) {
    system(list[i].label);
    system(list[i].command); // want `from getenv`
  }
}

static void options(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (strcmp(argv[i], "-e") == 0) system(argv[++i]); // want `from argv .* by way of main`
}

void second_word(void) {
  char line[64], fixed[] = "a b";
  fgets(line, sizeof line, stdin);
  strtok(line, " ");
  system(strtok(NULL, " ")); // want `from fgets`
  strtok(fixed, " ");
  system(strtok(NULL, " "));
}

void lower_case(void) {
  char lower[64] = "", *text = getenv("A");
  for (int i = 0; text[i]; i++) lower[i] = tolower(text[i]);
  system(lower); // want `from getenv`
}

static void fixed_program(int argc, char **argv) {
  char **args = calloc(argc + 1, sizeof *args);
  args[0] = "ls";
  for (int i = 1; i < argc; i++) args[i] = argv[i];
  execvp(args[0], args);
}

int main(int argc, char **argv) {
  if (argc < 3) return 0;
  while (getopt(argc, argv, "c:") == 'c') system(optarg); // want `from argv`
  fixed_program(argc, argv);
  options(argc, argv);
  return printf(argv[2]); // want `^input from argv reaches the format of printf$`
}
