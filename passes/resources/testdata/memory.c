#include "lib.h"

int simple(char *p, char *q) {
  free(p);
  free(q);
  printf("%p\n", (void *)p);
  p[1] = 0; // want `^p is used after it is freed$`
  free(q);  // want `^q is freed twice$`
  return p[2];
}

void library(char *p, char *q, FILE *f) {
  free(p);
  printf("%d %s\n", 1, p); // want `p is used`
  free(q);
  fclose(f);
  fputs("text", f);            // want `f is used`
  memcpy(malloc(99), q, 99);   // want `q is used`
}

void wrapped(void) {
  char *p = allocate(8), *q = allocate(8);
  release(p);
  q[0] = first(p);
  p = q;
  release(p);
  release(p);
}

void cleared(char *p) {
  release_and_clear(&p);
  release_and_clear(&p);
  if (p) *p = 0;
}

void replaced(struct buffer *b) {
  free(b->data);
  b->data = malloc(8);
  b->data[0] = b->spare[0];
}

void fields(struct buffer *b) {
  free(b->data);
  destroy(b);
}

size_t destroyed(struct buffer *b) {
  destroy(b);
  return b->size + b->data[0]; // want `b is used`
}

void conditional(char *p, char *q, int early) {
  if (early) free(p);
  puts("");
  if (!early) free(p);
  release_if(0, q);
  release_if(early, q);
  if (!early) *q = 0;
  *q = 1; // want `q is used`
}

void flagged(char *p, int n) {
  int owned = 1;
  if (n > 3) {
    free(p);
    owned = 0;
  }
  if (owned) free(p);
}

int error_path(int fail) {
  char *p = malloc(8), *q = NULL;
  if (!p) goto out;
  if (!(q = malloc(8))) goto out;
  if (fail) {
    free(q);
    goto out;
  }
  return first(p);
out:
  release(q);
  release(p);
  return -1;
}

void checks_result(char *p) {
  if (consume(p) < 0) return;
  free(p);
}

void ignores_result(char *p) {
  consume(p);
  free(p); // want `p is freed twice`
}

char reallocated(char *p, struct buffer *b) {
  char *larger = realloc(p, 100), *old = b->data;
  if (!larger) {
    free(p);
    return 0;
  }
  if (grow(b) != 0) return *old;
  b->data[0] = *larger;
  *old = 0;  // want `b->data is used`
  return *p; // want `p is used`
}

void lists(struct node *n, struct node *m, struct node *head) {
  for (struct node *next; n; n = next) {
    next = n->next;
    free(n);
  }
  while (head->next != head) {
    struct node *oldest = head->next;
    unlink_node(oldest);
    free(oldest);
  }
  for (; m; m = m->next) free(m); // want `m is used`
}

void loops(char **list, char *p, char *q, int n) {
  for (int i = 0; i < n; i++) free(list[i]);
  for (int i = 0; i < 100; i++) {
    char *each = malloc(8);
    free(each);
    if (i == 0) free(q);
  }
  for (int i = 0; i < n; i++) free(p); // want `p is freed twice`
}

void element(char **list, int i, int j) {
  free(list[i]);
  list[j][0] = list[i + 1][0];
  list[i][0] = 0; // want `list is used|list\[\] is used`
}

int counted(struct buffer *b) {
  put(b);
  return b->shared; // its caller may hold another reference
}

int last_reference(void) {
  struct buffer *b = allocate(sizeof *b);
  b->references = 2;
  put(b);
  b->shared = 1;
  put(b);
  return b->shared; // want `b is used`
}

void aliases(char *p) { release_both(p, p); }

static char *cache;
static void drop_cache(void) { free(cache); }
void global(void) {
  drop_cache();
  puts(cache); // want `cache is used`
}

void callback(struct buffer *b, void (*refill)(struct buffer *)) {
  free(b->data);
  refill(b);
  b->data[0] = 0;
}

void on_the_stack(int n) {
  char small[16], *p = n > 16 ? malloc(n) : small;
  if (p != small) free(p);
  small[0] = 0;
}

char *returned(char *p) {
  free(p);
  return p; // want `p is used`
}

__attribute__((gimbal("frees=2"))) void pool_put(void *pool, void *p) { (void)pool, (void)p; }
void annotated(char *pool, char *p) {
  pool_put(pool, p);
  *pool = *p; // want `p is used`
}

void after_long_loops(char *p) {
  for (int i = 0; i < 99; i++) puts("");
  for (int i = 0; i < 99; i++)
    for (int j = 0; j < 99; j++) puts("");
  for (int i = 0; i < 99; i++) puts("");
  for (int i = 0; i < 99; i++) puts("");
  free(p);
  free(p); // want `p is freed twice`
}

void third_turn(void) {
  char *data = NULL;
  for (int started = 0;;) {
    int c = getchar();
    if (c == 'a') started = 1;
    if (c == 'b' && started) data = malloc(8);
    if (c == 'c' && data) break;
  }
  free(data);
  *data = 0; // want `data is used`
}

static void put_atomically(struct buffer *b) {
  if (__atomic_sub_fetch(&b->references, 1, __ATOMIC_ACQ_REL) == 0) destroy(b);
}
char counted_atomically(struct buffer *b) {
  put_atomically(b);
  return b->data[0];
}

static void free_on_error(char *p) { if (ferror(stdin)) free(p); }
char cannot_know(char *p) {
  free_on_error(p);
  return *p; // want `p is used`
}

// The callee says in memory whether it has failed.
static void prepare(struct buffer *b) {
  if (b->size) return;
  free(b->data);
  b->shared = ferror(stdin) + 1;
}
void checks_status(struct buffer *b) {
  prepare(b);
  if (!b->shared) b->data[0] = 0;
}

int main(void) { return 0; }
