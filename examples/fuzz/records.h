#include <stddef.h>

// Returns how many records a file holds, or -1 if it is damaged.
int count_records(const unsigned char *data, size_t size);
