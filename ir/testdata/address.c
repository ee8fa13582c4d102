// Each finding gives a base, an offset, and the stride of each term.
struct record {
  int tag, cells[3][2];
  unsigned low : 9, high : 3;
} record;
struct record copy(struct record, void*);
int* elsewhere(void);

void parts(struct record* p, int i, int j) {
  record.cells[1][1] = 0;  // want "^writes @record 16$"
  p->cells[i][j] = 0;      // want "^writes p 4 x8 x4$"
  p->high = 0;             // want "^writes p 29$"
}

void sums(int* p, long i) {
  int* q = p + 3;
  q[-5] = 0;                      // want "^writes p -8$"
  ((struct record*)q)->tag = 0;   // want "^writes p 12$"
  q[i] = 0;                       // want "^writes p 12 x1$"
  int* cell = &record.cells[i][1];
  cell[1] = 0;                    // want "^writes @record 12 x8$"
}

void huge(struct record* p) {
  p->cells[0][0xffffffffu] = 0;  // want "^writes p 4 x4$"
  p->cells[0][1L << 62] = 0;     // want "^writes p 4 x4$"
}

void stops(int* p, int** q, long n) {
  *(n ? p : p + 1) = 0;  // want "^writes phi 0$"
  **q = 0;               // want "^reads q 0$" "^writes load 0$"
  elsewhere()[1] = 0;    // want "^writes call 4$"
  long number = (long)p;
  *(int*)number = 0;     // want "^writes convert 0$"
}

void variable_sizes(int n, void* memory) {
  struct { int row[n], after; }* p = memory;
  p->after = 0;  // want "^writes memory 0 none x-1$"
  int(*grid)[n][n] = memory;
  (*grid)[1][2] = 0;  // want "^writes memory 8 x-1$"
}

void several(struct record* p, struct record* q) {
  *p = q[1];  // want "^writes p 0, reads q 32$"
  struct record local = copy(record, q);  // want "^writes local 0, reads @record 0$"
  asm("" : "=m"(p->tag) : "m"(local.cells[0][0]));  // want "^writes p 0, reads local 4$"
}
