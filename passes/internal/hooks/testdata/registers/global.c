// No call may be added anywhere in this unit, since calls overwrite r10.
register long total __asm__("r10");

__attribute__((noipa)) static int sum(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i];
  return s;
}

int main(void) {
  static const int numbers[] = {1, 2, 3};
  total = 36;
  total += sum(numbers, 3);
  return total != 42;
}
