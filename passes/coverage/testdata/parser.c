// A parser with a planted bug, behind a switch and a 64-bit comparison.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

volatile int state;

static void on_text(const uint8_t *body) { state = body[0]; }
static void on_number(const uint8_t *body) { state = body[1]; }
void (*handlers[])(const uint8_t *) = {on_text, on_number};

__attribute__((noinline)) static void on_secret(const uint8_t *body) {
	uint64_t key;
	memcpy(&key, body, sizeof key);
	if (key == 0x1badd00d5ca1ab1e) {
		volatile char *small = malloc(4);
		small[4] = 1; // the planted bug
		abort();
	}
}

void never_called(void) { state = -1; }
__attribute__((no_sanitize_coverage)) void left_alone(int n) { state = n > 7 ? n : 3; }

int parse(const uint8_t *data, size_t size) {
	uint32_t kind;
	if (size < 12) return 0;
	memcpy(&kind, data, sizeof kind);
	left_alone(data[4]);
	switch (kind) {
	case 0x54584554: handlers[data[4] & 1](data + 4); break;
	case 0x54584555: state += 2; break;
	case 0x54584556: state *= 3; break;
	case 0x54584557: on_secret(data + 4); break;
	case 0x54584558: state ^= 5; break;
	case 0x54584559: state -= 7; break;
	}
	return 0;
}
