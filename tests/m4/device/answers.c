#include "m4/device/answers.h"

#include "hash/sha2.h"
#include "m4/device/runtime.h"

__asm__(".pushsection .keys, \"a\"\n"
        "known_answers: .incbin \"" KNOWN_ANSWERS "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char known_answers[];

const char *find_answer(const rb_scheme *scheme, const char *prefix, const char *after) {
    const char *name = rb_scheme_name(scheme);
    const size_t name_size = strlen(name), prefix_size = strlen(prefix);
    for (const char *line = after != NULL ? after : known_answers; (line = strchr(line, '\n')) != NULL;) {
        line++;
        if (strncmp(line, name, name_size) == 0 && line[name_size] == ' ' &&
            strncmp(line + name_size + 1, prefix, prefix_size) == 0)
            return line + name_size + 1 + prefix_size;
    }
    return NULL;
}

static int digit_value(char digit) {
    return digit >= '0' && digit <= '9' ? digit - '0' : digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

size_t read_hex(uint8_t *out, size_t room, const char *text) {
    size_t size = 0;
    for (; digit_value(text[0]) >= 0; text += 2) {
        require(size < room && digit_value(text[1]) >= 0, "reading a known answer");
        out[size++] = (uint8_t)(16 * digit_value(text[0]) + digit_value(text[1]));
    }
    return size;
}

void require_digest(rb_bytes bytes, const char *line, const char *what) {
    uint8_t expected[RB_SHA256], found[RB_SHA256];
    require(line != NULL && read_hex(expected, sizeof expected, strchr(line, ' ') + 1) == sizeof expected,
            "finding a known answer");
    rb_sha2_digest(found, &rb_portable_symmetric, RB_SHA256, bytes.data, bytes.size);
    require(memcmp(found, expected, sizeof found) == 0, what);
}
