#include <errno.h>
#include <sys/queue.h>

#include "lib.h"

struct entry {
  TAILQ_ENTRY(entry) queue;
  LIST_ENTRY(entry) list;
  int value;
};
TAILQ_HEAD(queue, entry);
LIST_HEAD(list, entry);

int drained(struct queue *queue, struct list *list, struct node *head) {
  struct entry *e;
  while ((e = TAILQ_FIRST(queue))) {
    TAILQ_REMOVE(queue, e, queue);
    free(e);
  }
  while (head->next != head) {
    struct node *n = head->next;
    n->prev->next = n->next;
    n->next->prev = n->prev;
    free(n);
  }
  e = LIST_FIRST(list);
  LIST_REMOVE(e, list);
  free(e);
  return e->value; // want `e is used`
}

static int print(char *p) {
  if (puts(p) >= 0) return 0;
  free(p);
  return -errno;
}
void by_errno(char *p, char *q) {
  if (print(p) == 0) free(p);
  if (print(q) < 0) free(q); // want `q is freed twice`
}

void errno_may_be_zero(char *p, char *text) {
  errno = 0;
  if (strtol(text, NULL, 10) < 0 || errno) return;
  free(p);
  free(p); // want `p is freed twice`
}

extern char *shared_line;
static char *own_line;
void read_next(void);
void set_by_a_library(void) {
  free(shared_line);
  free(own_line);
  read_next();
  puts(shared_line);
  puts(own_line); // want `own_line is used`
}

int checks_the_lock(struct buffer *b) {
  if (pthread_mutex_lock(&b->lock) != 0) return -1;
  b->size++;
  return pthread_mutex_unlock(&b->lock);
}

static int lock_or_fail(struct buffer *b) { return pthread_mutex_lock(&b->lock); }
void counts_on_the_lock(struct buffer *b) {
  lock_or_fail(b);
  if (!b->size) return; // want `b->lock is still held`
  pthread_mutex_unlock(&b->lock);
}

int continues(struct buffer *b, int n) {
  for (int i = 0; i < n; i++) {
    pthread_mutex_lock(&b->lock);
    if (getchar() < 0) continue;
    pthread_mutex_unlock(&b->lock);
  }
  return n; // want `b->lock is still held`
}

static void breaks(struct buffer *b) {
  for (;;) {
    pthread_mutex_lock(&b->lock);
    if (getchar() < 0) return; // want `b->lock is still held`
    pthread_mutex_unlock(&b->lock);
  }
}
static void retries(struct buffer *b) {
  for (;;) {
    pthread_mutex_lock(&b->other);
    if (getchar() < 0) return;
    pthread_mutex_unlock(&b->other);
  }
}
void calls_loops(struct buffer *b) {
  retries(b);
  pthread_mutex_unlock(&b->other);
  breaks(b);
}
