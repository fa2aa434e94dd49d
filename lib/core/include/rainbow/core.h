/* What every part of the core shares: statuses, byte ranges, back ends and the context of a call.
 *
 * The core is freestanding. It has no heap, I/O or mutable globals: the caller lends memory and randomness
 * through an rb_context, so calls with different contexts may run on different threads.
 *
 * Rules for every call: outputs come first and overlap no input; a status must be checked; a failed call
 * leaves its outputs zeroed or untouched; and secrets are wiped from the working memory before it returns. */
#ifndef RAINBOW_CORE_H
#define RAINBOW_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define RB_CHECKED __attribute__((warn_unused_result))
#else
#define RB_CHECKED
#endif

typedef enum rb_status {
    RB_OK = 0,
    RB_REJECTED = 1,     /* A signature is wrong, or a ciphertext does not decode. */
    RB_BAD_LENGTH = 2,   /* An input or output has another size than the scheme's. */
    RB_MALFORMED = 3,    /* An input has the right size but breaks its format. */
    RB_UNSUPPORTED = 4,  /* The scheme has no such operation, or a format is of a newer version. */
    RB_NO_MEMORY = 5,    /* The context's working memory is too small. */
    RB_NO_RANDOM = 6,    /* The context's random source is missing or failed. */
    RB_CANCELLED = 7,    /* The context's progress callback asked to stop. */
    RB_READ_FAILED = 8,  /* An rb_reader failed. */
    RB_UNUSABLE_KEY = 9, /* Signing ran out of tries, or a prepared key is for another scheme or back end. */
} rb_status;

/* A short lower-case phrase for a status. */
const char *rb_status_text(rb_status status);

typedef struct rb_bytes {
    const uint8_t *data;
    size_t size;
} rb_bytes;

typedef struct rb_buffer {
    uint8_t *data;
    size_t size;
} rb_buffer;

/* Gives the next `size` bytes of something too large to hold, or returns false. */
typedef struct rb_reader {
    bool (*read)(void *user, uint8_t *out, size_t size);
    void *user;
} rb_reader;

/* A back end is the arithmetic for one kind of CPU. All give the same bytes.
 * Finding one asks the CPU, which is slow in a virtual machine: do it once. */
typedef struct rb_backend rb_backend;

/* The back ends that this build has and this CPU can run, fastest first; null past the last. */
const rb_backend *rb_backend_at(size_t index);
/* Null if the name is unknown, or the build or the CPU lacks that back end. */
const rb_backend *rb_backend_find(const char *name);
const char *rb_backend_name(const rb_backend *backend);

typedef struct rb_context {
    const rb_backend *backend;
    /* Working memory, of any alignment. */
    rb_buffer work;
    /* Fills `out` with secret random bytes, or returns false. May be null if the call draws none. */
    bool (*random)(void *user, uint8_t *out, size_t size);
    /* Optional. Called during long work, every few million Cortex-M4 cycles at most; false cancels. */
    bool (*progress)(void *user);
    void *user;
} rb_context;

/* Zeroes memory in a way that the compiler cannot drop. */
void rb_wipe(void *data, size_t size);

#ifdef __cplusplus
}
#endif
#endif
