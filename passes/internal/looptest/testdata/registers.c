// Under -fPIC the thread-local variable's address is a call, and so is the wide division.
#include <stdio.h>
#include <sys/syscall.h>
__thread long bias = 1;
long table[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};

__attribute__((noipa)) long write_often(int fd, long text, int size, int n, unsigned __int128 x, unsigned __int128 y) {
  long result = 0, sum = fd;
  register long first __asm__("rdi") = fd;
  register long second __asm__("rsi") = text;
  register long third __asm__("rdx") = size;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) sum += table[i][j] + size;
  for (int i = 0; i < n; i++) {
    __asm__ volatile("syscall" : "=a"(result) : "0"((long)SYS_write), "r"(first), "r"(second), "r"(third) : "rcx", "r11");
    if (i == n - 1) return result + sum + bias + (long)(x / 1000 + y);
  }
  return 0;
}

int main(void) { printf("%ld\n", write_often(1, (long)"hello\n", 6, 3, 5000, 1)); }
