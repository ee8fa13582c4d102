#include <string.h>

size_t length(const char *path) { return strlen(path); }

int is_absolute(const char *path) { return path[0] == '/'; }

int is_hidden(const char *name) { return name[0] == '.'; }

const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *extension(const char *path) { return strrchr(base_name(path), '.'); }

void copy(char *to, const char *path) { strcpy(to, path); }

void join(char *directory, const char *name) {
  char *end = directory + length(directory);
  *end = '/';
  strcpy(end + 1, name);
}

int same_name(const char *a, const char *b) { return strcmp(base_name(a), base_name(b)) == 0; }
