// A fuzz target for stb_image.
#define STB_IMAGE_IMPLEMENTATION
#define STBI_MAX_DIMENSIONS 1024
#include <stb/stb_image.h>

unsigned long checksum;

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
	int width, height, channels;
	unsigned char *image = stbi_load_from_memory(data, (int)size, &width, &height, &channels, 4);
	checksum = checksum * 31 + (image ? width * 1024 + height : 0);
	stbi_image_free(image);
	return 0;
}
