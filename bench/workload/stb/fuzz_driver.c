// Gives a fuzz target each of the files that the arguments name, many times over, and prints its checksum.
#include <stdio.h>

enum { TIMES = 40, MOST = 1 << 20 };

extern unsigned long checksum;
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);

int main(int argc, char **argv) {
	static unsigned char data[MOST];
	for (int n = 1; n < argc; n++) {
		FILE *file = fopen(argv[n], "rb");
		if (!file) return perror(argv[n]), 1;
		size_t size = fread(data, 1, MOST, file);
		fclose(file);
		for (int time = 0; time < TIMES; time++) LLVMFuzzerTestOneInput(data, size);
	}
	printf("%lx\n", checksum);
}
