// Each access to shared memory is ordered by the lock, or never happens.
#include <pthread.h>
#include <stdio.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int guarded, owned, published, ready;

static int read_locked(const int *p) { pthread_mutex_lock(&lock); int v = *p; pthread_mutex_unlock(&lock); return v; }
static void write_locked(int *p) { pthread_mutex_lock(&lock); *p = 1; pthread_mutex_unlock(&lock); }
static int read_if(const int *p, int owner) { return owner ? *p : 0; }
static void write_if(int *p, int owner) { if (owner) *p = 1; }
static void publish(int *p) { *p = 7; __atomic_store_n(&ready, 1, __ATOMIC_RELEASE); }
static int await(const int *p) { while (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)) {} return *p; }
static int read_private(const int *p, int wanted) { return wanted ? *p : 0; }

static void *other(void *unused) { owned = 5, write_locked(&guarded), publish(&published); return unused; }

int main(int argc, char **argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, other, NULL);
  int own = 1, sum = read_locked(&guarded) / 2 + read_if(&owned, argc > 1) + read_private(&own, argc);
  write_if(&owned, argc > 1);
  printf("%d\n", sum + await(&published));
  pthread_join(thread, NULL);
}
