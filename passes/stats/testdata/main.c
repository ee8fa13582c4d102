int nest(int);

int main(void) {
  struct { int x; } box = {2};
  double half[1] = {0.5};
  double *p = half;
  double scale = *p;
  return nest(box.x) > scale;
}
