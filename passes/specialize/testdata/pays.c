// A benchmark: one merge sort, for two orders.
#include <stdio.h>
#include <string.h>

struct item { int key, weight; };

static int by_key(const struct item *a, const struct item *b) { return a->key <= b->key; }
static int by_weight(const struct item *a, const struct item *b) { return a->weight >= b->weight; }

static void sort(struct item *items, struct item *spare, int n, int (*in_order)(const struct item *, const struct item *)) { // want "^specialized for in_order=&@by_key" "^specialized for in_order=&@by_weight"
  for (int width = 1; width < n; width *= 2) {
    for (int start = 0; start < n; start += 2 * width) {
      int middle = start + width < n ? start + width : n, end = middle + width < n ? middle + width : n;
      for (int i = start, j = middle, k = start; k < end; k++)
        spare[k] = j == end || (i < middle && in_order(&items[i], &items[j])) ? items[i++] : items[j++];
    }
    memcpy(items, spare, n * sizeof *items);
  }
}

void sort_by_key(struct item *items, struct item *spare, int n) { sort(items, spare, n, by_key); } // want "not every caller"
void sort_by_weight(struct item *items, struct item *spare, int n) { sort(items, spare, n, by_weight); } // want "not every caller"

struct item items[50000], spare[50000];
volatile int count = 50000;

int main(void) {
  unsigned seed = 1;
  for (int i = 0; i < count; i++) items[i].key = (seed = seed * 69069 + 1) >> 8, items[i].weight = seed % 1001;
  sort_by_key(items, spare, count);
  sort_by_weight(items, spare, count);
  printf("%d %d\n", items[0].key, items[count - 1].key);
}
