#include "records.h"

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
	count_records(data, size);
	return 0;
}
