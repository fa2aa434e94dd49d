/* The project's known answers, which are linked into the program as text. */
#ifndef TESTS_M4_DEVICE_ANSWERS_H
#define TESTS_M4_DEVICE_ANSWERS_H

#include "rainbow/sign.h"

/* Finds the scheme's next line whose second word starts with `prefix`, and returns what follows the prefix.
 * `after` is null or an earlier result. Returns null if there is no such line. */
const char *find_answer(const rb_scheme *scheme, const char *prefix, const char *after);
/* Reads hex digits up to the first other character, at most `room` bytes. Returns how many bytes there were.
 */
size_t read_hex(uint8_t *out, size_t room, const char *text);
/* Fails the program unless the SHA-256 of the bytes is the last word of that line. */
void require_digest(rb_bytes bytes, const char *line, const char *what);

#endif
