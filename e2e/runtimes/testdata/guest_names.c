// An emulator's own functions, named as the C library's are.
int printf(const char*, ...);

static int registers[4];
__attribute__((noipa)) void syscall(int n) { printf("guest syscall %d\n", n); }
static __attribute__((noipa)) void dl_iterate_phdr(int n) { printf("guest modules %d\n", n); }

int main(int count, char** words) {
  int* p = registers;
  for (int i = 0; i < count; i++, p += count) {
    syscall(7);
    dl_iterate_phdr(8);
  }
  return *p;
}
