// A benchmark: testing the points of a grid against shapes.
#include <stdio.h>

struct point { int x, y; };
struct shape { enum { NOTHING, BOX, DISC, BAND, RING } kind; int x, y, a, b; };

// Not every path reads the point, so GCC cannot tell that a caller may.
static int covers(const struct shape *s, const struct point *p) { // want "s stays" "p becomes"
  int dx, dy;
  switch (s->kind) {
    case BOX:
      return p->x >= s->x && p->x < s->x + s->a && p->y >= s->y && p->y < s->y + s->b;
    case DISC:
      dx = p->x - s->x, dy = p->y - s->y;
      return dx * dx + dy * dy <= s->a * s->a;
    case BAND:
      return (p->x * s->a + p->y * s->b) % 64 < 8;
    case RING:
      dx = p->x - s->x, dy = p->y - s->y;
      return dx * dx + dy * dy <= s->a * s->a && dx * dx + dy * dy >= s->b * s->b;
    default:
      return 0;
  }
}

int area(const struct shape *s, int size) { // want "not every caller"
  int count = 0;
  for (struct point p = {0, 0}; p.y < size; p.y++)
    for (p.x = 0; p.x < size; p.x++) count += covers(s, &p);
  return count;
}

int first_on_diagonal(const struct shape *s, int size) { // want "not every caller"
  struct point p = {0, 0};
  while (p.x < size && !covers(s, &p)) p.x++, p.y++;
  return p.x;
}

struct shape shapes[] = {{BOX, 40, 90, 300, 200}, {DISC, 256, 256, 99}, {BAND, 0, 0, 3, 5}, {RING, 200, 300, 150, 70}, {NOTHING}};

int main(void) {
  for (int i = 0; i < 5; i++) printf("%d %d\n", area(&shapes[i], 512), first_on_diagonal(&shapes[i], 512));
}
