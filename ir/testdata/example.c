// The examples of ir and pass run on this file, as example.json has saved it.
void* malloc(unsigned long);
char* gets(char*);

struct table {
  int size, cells[8];
};

void clear(struct table* t) {
  for (int i = 0; i < 8; i++) t->cells[i] = 0;
}

int third(struct table* t) {
  int* cells = t->cells;
  return cells[2];
}

char* read_name(void) {
  char* line = malloc(16);
  return gets(line + 4);
}

unsigned average(unsigned sum, unsigned n) { return sum / n; }
