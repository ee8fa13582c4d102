int old(int);

int f(int n) {
  return old(n); // want "obsolete"
}
