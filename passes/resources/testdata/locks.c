#include "lib.h"

static pthread_mutex_t global = PTHREAD_MUTEX_INITIALIZER;

int early_return(int n) {
  pthread_mutex_lock(&global);
  if (n < 0) return -1; // want `^global is still held on this return, though others release it$`
  pthread_mutex_unlock(&global);
  return 0;
}

void wrappers(struct buffer *b) {
  take(b);
  if (!b->data) return; // want `b->lock is still held`
  b->size = 0;
  give(b);
}

int wrong_label(struct buffer *b) {
  int status = -1;
  take(b);
  pthread_mutex_lock(&b->other);
  if (!b->data) goto unlock;
  if (!b->spare) goto out;
  status = 0;
unlock:
  pthread_mutex_unlock(&b->other);
out:
  give(b);
  return status; // want `b->other is still held`
}

void sometimes(struct buffer *b, int a, int c) {
  if (b->shared) take(b);
  puts("");
  if (b->shared) give(b);
  if (a || c) pthread_mutex_lock(&global);
  puts("");
  if (a || c) pthread_mutex_unlock(&global);
}

int tries(struct buffer *b) {
  if (pthread_mutex_trylock(&b->lock) != 0) return -1;
  give(b);
  if (try_take(b) != 0) return -1;
  give(b);
  return 0;
}

int tries_and_forgets(struct buffer *b) {
  if (try_take(b) != 0) return -1;
  if (b->size > 9) return -2; // want `b->lock is still held`
  give(b);
  return 0;
}

void finds(struct buffer *list, int n) {
  struct buffer *b = find_and_take(list, n);
  if (b) give(b);
}

int in_a_loop(struct buffer *list, int n) {
  for (int i = 0; i < n; i++) {
    take(&list[i]);
    if (list[i].shared) return -1; // want `is still held`
    give(&list[i]);
  }
  return 0;
}

// Its caller holds the lock, before and after.
void pauses(struct buffer *b) {
  if (!b->shared) return;
  give(b);
  puts("");
  take(b);
}

static int finish(struct buffer *b) {
  if (!b->data) return -1;
  give(b);
  return 0;
}

int left_by_callee(struct buffer *b) {
  take(b);
  return finish(b); // want `b->lock is still held`
}

static int cached(struct buffer *b) {
  take(b);
  if (b->data) return 1; // want `b->lock is still held`
  give(b);
  return 0;
}
int asks(struct buffer *b) { return cached(b); }

void dies(struct buffer *b) {
  take(b);
  if (!b->data) abort();
  give(b);
}

void retested(struct buffer *b, void (*work)(struct buffer *)) {
  struct buffer *held = NULL;
  if (b->shared) take(held = b);
  work(b);
  if (b->shared) give(held);
}

int checked_twice(struct buffer *b, void (*work)(struct buffer *)) {
  if (!b->shared) return -1;
  take(b);
  work(b);
  if (!b->shared) return -1; // want `b->lock is still held`
  give(b);
  return 0;
}

struct owner {
  int id;
  struct buffer buffer;
};
void two_names(struct owner *o, struct buffer *same) {
  take(&o->buffer);
  if (o->id) give(&o->buffer);
  else pthread_mutex_unlock(&(same->size ? same : same + 1)->lock);
}

// Another thread may have set it between the two tests.
void double_checked(struct buffer *b) {
  if (b->data) return;
  take(b);
  if (b->data) return; // want `b->lock is still held`
  b->data = malloc(1);
  give(b);
}

char *null_is_failure(struct buffer *b) {
  take(b);
  char *data = b->data;
  if (!data) return NULL; // want `b->lock is still held`
  give(b);
  return data;
}

// What an unrelated callee may do to some lock neither hides a fault nor excuses it.
struct buffer *(*any_buffer)(void);
static void may_take(void) {
  struct buffer *b = any_buffer();
  if (b->shared) take(b);
  puts("");
  b = any_buffer();
  if (b->shared) give(b);
}
static void then_calls(struct buffer *b) {
  take(b);
  if (!b->size) return; // want `b->lock is still held`
  give(b);
  may_take();
}
void calls_both(struct buffer *b) {
  then_calls(b);
  may_take();
}
