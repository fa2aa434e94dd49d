#include <stddef.h>
#include <stdint.h>
#include <string.h>

void to_hex(char *text, const uint8_t *bytes, size_t size, const char digits[16]) {
    char pairs[256][2];
    for (size_t byte = 0; byte < 256; byte++) {
        pairs[byte][0] = digits[byte >> 4];
        pairs[byte][1] = digits[byte & 15];
    }
    for (size_t i = 0; i < size; i++) memcpy(text + 2 * i, pairs[bytes[i]], 2);
}
