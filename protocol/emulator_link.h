/* The link between a program and `rainbow-token-emu link`, over the emulator's standard input and output.
 *
 * Each message is a four-byte header (type, zero, 16-bit little-endian length) and that many bytes. The
 * emulator plays the host controller: it resets, addresses and configures the firmware, and then carries
 * the bulk packets. Its first message is ATTACHED or FAILED, or DETACHED if a control took the power first.
 * Closing its input unplugs the token. */
#ifndef RAINBOW_EMULATOR_LINK_H
#define RAINBOW_EMULATOR_LINK_H

#include <stddef.h>
#include <stdint.h>

enum { EMULATOR_LINK_VERSION = 1, EMULATOR_LINK_HEADER_BYTES = 4 };

enum emulator_link_type {
    /* To the emulator. */
    EMULATOR_LINK_BULK_OUT = 0x01, /* one transfer, which the emulator cuts into packets */
    EMULATOR_LINK_CONTROL = 0x02,  /* a SETUP packet, then any OUT data; CONTROL_DONE answers */
    EMULATOR_LINK_RESET = 0x03,    /* a bus reset; ATTACHED answers */

    /* From the emulator. */
    EMULATOR_LINK_ATTACHED = 0x81,     /* see enum emulator_link_attached */
    EMULATOR_LINK_BULK_IN = 0x82,      /* one packet, of 0 to 64 bytes */
    EMULATOR_LINK_CONTROL_DONE = 0x83, /* a byte (0 done, 1 stalled), then any IN data */
    EMULATOR_LINK_DETACHED = 0x84,     /* unplugged, reset or out of power; ATTACHED follows if it returns */
    EMULATOR_LINK_FAILED = 0x85, /* an emulator_link_failure byte, then a sentence; the emulator exits */
    EMULATOR_LINK_HALTED = 0x86  /* a bulk endpoint, whose address is the one byte, answered STALL */
};

/* Offsets in ATTACHED. The ids are little-endian. The strings are UTF-8, each ended by a zero byte: serial
 * number, interface name, product, manufacturer. */
enum emulator_link_attached {
    EMULATOR_LINK_AT_VERSION = 0,
    EMULATOR_LINK_AT_VENDOR = 1,
    EMULATOR_LINK_AT_PRODUCT = 3,
    EMULATOR_LINK_AT_STRINGS = 5
};

enum emulator_link_failure {
    EMULATOR_LINK_BUSY = 1,     /* another emulator holds the state file */
    EMULATOR_LINK_SETUP = 2,    /* the state file, the firmware image or an option is unusable */
    EMULATOR_LINK_VIOLATION = 3 /* the firmware did what the chip would not allow */
};

static inline void emulator_link_put_header(uint8_t header[EMULATOR_LINK_HEADER_BYTES],
                                            enum emulator_link_type type, size_t length) {
    header[0] = (uint8_t)type;
    header[1] = 0;
    header[2] = (uint8_t)length;
    header[3] = (uint8_t)(length >> 8);
}

static inline size_t emulator_link_length(const uint8_t header[EMULATOR_LINK_HEADER_BYTES]) {
    return (size_t)header[2] | (size_t)header[3] << 8;
}

#endif
