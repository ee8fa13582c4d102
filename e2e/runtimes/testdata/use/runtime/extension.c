// A runtime that compiles only with -msse4.2.
#include <nmmintrin.h>
__attribute__((weak)) unsigned state;
__attribute__((weak)) void checksum(void) { state = _mm_crc32_u32(state, 1); }
