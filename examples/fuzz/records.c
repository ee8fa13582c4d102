// A file is a list of records: a tag of four bytes, a length of one, and that many bytes.
#include "records.h"

#include <stdint.h>
#include <string.h>

#define TAG(a, b, c, d) (a | b << 8 | c << 16 | (uint32_t)d << 24)

static char owner[16];

static void read_licence(const unsigned char *body, size_t length) {
	uint64_t key;
	if (length < sizeof key) return;
	memcpy(&key, body, sizeof key);
	if (key == 0x5ec2e7c0ffee1234) memcpy(owner, body, length); // the bug: that may be too long
}

int count_records(const unsigned char *data, size_t size) {
	int count = 0;
	for (size_t at = 0; at < size; at += 5 + data[at + 4], count++) {
		uint32_t tag;
		if (size - at < 5 || size - at - 5 < data[at + 4]) return -1;
		memcpy(&tag, data + at, sizeof tag);
		switch (tag) {
		case TAG('T', 'E', 'X', 'T'): break;
		case TAG('L', 'I', 'C', 'N'): read_licence(data + at + 5, data[at + 4]); break;
		case TAG('E', 'N', 'D', '.'): return owner[0] ? count + 1 : count;
		default: return -1;
		}
	}
	return count;
}
