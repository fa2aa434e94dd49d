/* Hands out the spare RAM. A copy of an arena frees, when it is dropped, what was taken from it. */
#ifndef TESTS_M4_DEVICE_ARENA_H
#define TESTS_M4_DEVICE_ARENA_H

#include "m4/device/runtime.h"
#include "rainbow/core.h"

static inline rb_buffer whole_arena(void) {
    rb_buffer arena;
    arena.data = spare_ram(&arena.size);
    return arena;
}

static inline rb_buffer take(rb_buffer *arena, size_t size) {
    const rb_buffer taken = {arena->data, size};
    const size_t room = (size + 3) / 4 * 4;
    require(room <= arena->size, "finding enough RAM");
    *arena = (rb_buffer){arena->data + room, arena->size - room};
    return taken;
}

static inline rb_bytes view(rb_buffer buffer) {
    return (rb_bytes){buffer.data, buffer.size};
}

#endif
