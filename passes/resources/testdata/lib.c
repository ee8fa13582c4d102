#include "lib.h"

void *allocate(size_t size) {
  void *p = malloc(size);
  if (!p) abort();
  return p;
}

void release(void *p) {
  if (p) free(p); // want `^p is freed twice, by way of wrapped$` `by way of error_path`
}

void release_and_clear(char **p) {
  free(*p);
  *p = NULL;
}

void release_if(int really, void *p) { if (really) free(p); }

void destroy(struct buffer *b) {
  if (b->data) free(b->data); // want `^b->data is freed twice, by way of fields$`
  if (b->spare) free(b->spare);
  free(b);
}

int consume(char *text) {
  if (puts(text) < 0) {
    free(text);
    return -1;
  }
  return 0;
}

int grow(struct buffer *b) {
  char *larger = realloc(b->data, b->size * 2);
  if (!larger) return -1;
  b->data = larger;
  return 0;
}

void put(struct buffer *b) { if (--b->references == 0) free(b); }

void unlink_node(struct node *n) {
  n->prev->next = n->next;
  n->next->prev = n->prev;
}

int first(const char *text) { return text[0]; } // want `^p is used after it is freed, by way of wrapped$`

void release_both(char *a, char *b) {
  free(a);
  free(b); // want `by way of aliases`
}

void take(struct buffer *b) { pthread_mutex_lock(&b->lock); }
void give(struct buffer *b) { pthread_mutex_unlock(&b->lock); }

int try_take(struct buffer *b) {
  take(b);
  if (b->shared) {
    give(b);
    return -1;
  }
  return 0;
}

struct buffer *find_and_take(struct buffer *list, int n) {
  for (int i = 0; i < n; i++) {
    take(&list[i]);
    if (list[i].size) return &list[i];
    give(&list[i]);
  }
  return NULL;
}
