#include <cstdint>
#include <cstddef>
#include <vector>

extern "C" int parse(const uint8_t *data, size_t size);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	std::vector<uint8_t> copy(data, data + size);
	return parse(copy.data(), copy.size());
}
