// Gives one of the stb libraries some tens of millions of instructions of work, and
// prints a checksum of the result. The first argument names the work.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <stb/stb_c_lexer.h>
#include <stb/stb_ds.h>
#include <stb/stb_dxt.h>
#include <stb/stb_hexwave.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_perlin.h>
#include <stb/stb_rect_pack.h>
#include <stb/stb_sprintf.h>
#include <stb/stb_truetype.h>

enum { SIDE = 256, BYTES = SIDE * SIDE * 4, MOST = 1 << 21 };
static unsigned char pixels[BYTES], buffer[MOST];
static int length;
static unsigned long sum, state = 1;

static unsigned next(void) { return (state = state * 6364136223846793005ul + 1) >> 33; }

static void digest(const void *data, size_t size) {
	for (unsigned long word; size >= sizeof word; size -= sizeof word)
		memcpy(&word, (const char *)data + size - sizeof word, sizeof word), sum = sum * 31 + word;
}

static void need(int done, const char *what) {
	if (!done) fprintf(stderr, "%s failed\n", what), exit(1);
}

// Gradients, edges and a little noise, so that it compresses as a picture does.
static void paint(void) {
	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++) {
			unsigned char *p = pixels + 4 * (y * SIDE + x);
			p[0] = x + next() % 4, p[1] = x * y >> 8, p[2] = (x / 24 + y / 40) % 2 * 200, p[3] = 255 - y / 2;
		}
}

static void slurp(const char *path) {
	FILE *file = fopen(path, "rb");
	need(file != NULL, path);
	length = fread(buffer, 1, MOST - 1, file);
}

static void append(void *unused, void *data, int size) { memcpy(buffer + length, data, size), length += size; }

static void decode(int times) {
	for (int n = 0, width, height, channels; n < times; n++) {
		unsigned char *image = stbi_load_from_memory(buffer, length, &width, &height, &channels, n % 2 ? 3 : 4);
		need(image != NULL, "decoding");
		digest(image, SIDE * SIDE * 3), stbi_image_free(image);
	}
	length = 0;
}

static void png(void) { paint(), stbi_write_png_to_func(append, NULL, SIDE, SIDE, 4, pixels, 0), decode(8); }

static void jpeg(void) {
	paint();
	for (int quality = 75; quality <= 95; quality += 20) stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, 4, pixels, quality), decode(4);
}

static void bitmaps(void) {
	paint();
	stbi_write_bmp_to_func(append, NULL, SIDE, SIDE, 4, pixels), decode(2);
	stbi_write_tga_to_func(append, NULL, SIDE, SIDE, 4, pixels), decode(2);
}

static void resize(void) {
	paint();
	need(stbir_resize_uint8(pixels, SIDE, SIDE, 0, buffer, 400, 300, 0, 4), "enlarging"), digest(buffer, 400 * 300 * 4);
	need(stbir_resize_uint8_srgb(pixels, SIDE, SIDE, 0, buffer, 100, 90, 0, 4, 3, 0), "shrinking"), digest(buffer, 100 * 90 * 4);
}

static void dxt(void) {
	paint();
	for (int block = 0; block < BYTES / 64; block++) {
		stb_compress_dxt_block(buffer, pixels + 64 * block, 1, STB_DXT_NORMAL);
		stb_compress_dxt_block(buffer + 16, pixels + 64 * block, 0, STB_DXT_HIGHQUAL), digest(buffer, 24);
	}
}

static void truetype(void) {
	stbtt_fontinfo font;
	slurp(FONT), need(stbtt_InitFont(&font, buffer, 0), "reading the font");
	for (int size = 12; size < 80; size += 10)
		for (int c = '!', width, height; c <= '~'; c++) {
			unsigned char *glyph = stbtt_GetCodepointBitmap(&font, 0, stbtt_ScaleForPixelHeight(&font, size), c, &width, &height, NULL, NULL);
			digest(glyph, width * height), stbtt_FreeBitmap(glyph, NULL);
			sum += stbtt_GetCodepointKernAdvance(&font, 'T', c);
		}
}

static void format(void) {
	for (int n = 0; n < 20000; n++) {
		unsigned x = next();
		digest(buffer, stbsp_sprintf((char *)buffer, "%d %-8s|%#x %+.3f %g %'u %c", n, "name", x, x / 1e4, x * 1e9, x, 'a' + n % 26));
	}
}

static void lexer(void) {
	static char strings[1 << 16];
	for (int n = 0; n < 1000; n++)
		length += sprintf((char *)buffer + length,
			"static int f%d(struct node *p) {\n\t/* the sum */\n\tif (p->n >= %u && !q[0x1f]) return puts(\"full\\n\");\n\treturn p->x += 1.5e3 * n++; // done\n}\n",
			n, next() % 1000);
	for (int n = 0; n < 10; n++) {
		stb_lexer lex;
		stb_c_lexer_init(&lex, (char *)buffer, (char *)buffer + length, strings, sizeof strings);
		while (stb_c_lexer_get_token(&lex)) sum = sum * 31 + lex.token;
	}
}

static void tables(void) {
	struct { unsigned key, value; } *numbers = NULL;
	struct { char *key; int value; } *words = NULL;
	sh_new_arena(words);
	for (int n = 0; n < 40000; n++) {
		unsigned key = next() % 30000;
		char word[] = {'a' + key % 26, 'a' + key / 26 % 26, 'a' + key / 676 % 26, 's', 0};
		sum += hmget(numbers, key) + shget(words, word);
		hmput(numbers, key, n), shput(words, word, n);
		key /= 2, (void)hmdel(numbers, key);
	}
}

static void pack(void) {
	static stbrp_rect rects[3000];
	static stbrp_node nodes[2048];
	stbrp_context context;
	for (int n = 0; n < 3000; n++) rects[n].w = 4 + next() % 40, rects[n].h = 4 + next() % 40;
	stbrp_init_target(&context, 2048, 2048, nodes, 2048);
	need(stbrp_pack_rects(&context, rects, 3000), "packing"), digest(rects, sizeof rects);
}

static void perlin(void) {
	for (int n = 0; n < 30000; n++) sum = sum * 31 + (int)(1000 * stb_perlin_fbm_noise3(n % 173 / 16.f, n / 173 / 16.f, .5f, 2, .5f, 5));
}

static void hexwave(void) {
	static float samples[4096];
	HexWave wave;
	hexwave_init(32, 16, NULL), hexwave_create(&wave, 1, .3f, .5f, .2f);
	for (int n = 0; n < 100; n++) hexwave_generate_samples(samples, 4096, &wave, (220 + 10 * n) / 44100.f), digest(samples, sizeof samples);
}

int main(int argc, char **argv) {
	static const struct { const char *name; void (*run)(void); } works[] = {
		{"png", png}, {"jpeg", jpeg}, {"bitmaps", bitmaps}, {"resize", resize}, {"dxt", dxt}, {"truetype", truetype},
		{"sprintf", format}, {"lexer", lexer}, {"tables", tables}, {"pack", pack}, {"perlin", perlin}, {"hexwave", hexwave},
	};
	for (size_t n = 0; argc == 2 && n < sizeof works / sizeof *works; n++)
		if (!strcmp(argv[1], works[n].name)) return works[n].run(), printf("%lx\n", sum) < 0;
	need(0, "finding the work");
}
