#include <stdio.h>

#include "records.h"

int main(void) {
	static unsigned char data[1 << 16];
	printf("%d\n", count_records(data, fread(data, 1, sizeof data, stdin)));
}
