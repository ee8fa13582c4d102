// A runtime that needs no C library, and calls the program.
void report(int n);
__attribute__((weak)) int level = 1;
__attribute__((weak)) void tell_level(void) { report(level); }
