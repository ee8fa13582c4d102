#include <stddef.h>
struct point { int x, y; };
int total;
struct point origin = { 1, 2 };
int other(int *);

__attribute__((noinline)) int walk(int n, int *given)
{
    static const int steps[3] = { 4, 5, 6 };
    int first, second, sum = 0;
    int *one = n & 1 ? &first : &second, *two = n & 2 ? &second : &total;
    first = second = n;
    for (int i = 0; i < n; i++)
        sum += other(given) * steps[i % 3];
    *one = sum;
    *two += 1;
    *given = 3;
    return first - second;
}
