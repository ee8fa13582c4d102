long second(long *v) {
  long *next = v + 1;
  return *next;
}
