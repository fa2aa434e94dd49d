/* Writes record 0's keys for a Cortex-M4 benchmark whose keys do not fit in RAM. */
#include "m4/device/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rb_buffer allocate(size_t size) {
    const rb_buffer buffer = {malloc(size), size};
    if (buffer.data == NULL) abort();
    return buffer;
}

static bool write_file(const char *path, rb_buffer bytes) {
    FILE *file = fopen(path, "wb");
    if (file == NULL) return false;
    const bool written = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    return fclose(file) == 0 && written;
}

int main(int count, char **arguments) {
    const rb_scheme *scheme = count == 4 ? rb_scheme_find(arguments[1], strlen(arguments[1])) : NULL;
    if (scheme == NULL) {
        fputs("usage: make_bench_keys SCHEME PUBLIC-FILE SECRET-FILE\n", stderr);
        return 2;
    }
    record zero;
    record_start(&zero);
    const rb_backend *backend = rb_backend_at(0);
    const rb_context context = {backend, allocate(rb_work_size(backend, scheme, RB_OP_KEYGEN)), record_random,
                                NULL, &zero};
    const rb_buffer public_key = allocate(rb_public_key_size(scheme));
    const rb_buffer secret_key = allocate(rb_secret_key_size(scheme));
    const bool done = rb_keygen(&context, scheme, public_key, secret_key) == RB_OK &&
                      write_file(arguments[2], public_key) && write_file(arguments[3], secret_key);
    if (!done) fputs("make_bench_keys: could not make or write the keys\n", stderr);
    free(context.work.data), free(public_key.data), free(secret_key.data);
    return done ? 0 : 1;
}
