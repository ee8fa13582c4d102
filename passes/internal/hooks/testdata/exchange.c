// ThreadSanitizer does not see the asm, but would see a read of what it has written.
char *shared;

char *exchange(char *mine) {
  __asm__ volatile("" : "+m"(shared), "+r"(mine));
  return mine;
}
