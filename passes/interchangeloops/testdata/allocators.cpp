#include <cstdio>
#include <cstdlib>
#define N 12
#define COLUMNS for (int j = 0; j < N - 1; j++) for (int i = 1; i < N; i++)

int a[N][N], pool[N][N];
typedef int (*Rows)[N];

// Both hand out pool.
extern "C" __attribute__((noipa)) void* aligned_alloc(std::size_t, std::size_t) noexcept { return pool; }
__attribute__((noipa)) void* operator new[](std::size_t, Rows place) { return place; }

int main() {
  Rows fresh = new int[N][N];
  COLUMNS fresh[i][j] = a[i - 1][j + 1] + i; // want "^interchanged"

  Rows grown = (Rows)std::realloc(std::calloc(1, sizeof a), sizeof a);
  COLUMNS grown[i][j] = a[i - 1][j + 1] + j; // want "may alias"

  Rows placed = new (pool) int[N][N];
  COLUMNS placed[i][j] = pool[i - 1][j + 1] + 1; // want "may alias"

  Rows own = (Rows)aligned_alloc(4, sizeof pool);
  COLUMNS own[i][j] = pool[i - 1][j + 1] + 1; // want "may alias"
  std::printf("%d %d %d\n", fresh[2][3], grown[2][3], own[5][3]);
}
