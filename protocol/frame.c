#include "protocol/frame.h"

#include "base/bytes.h"

enum { MAGIC_0 = 'R', MAGIC_1 = 'b', CRC_SIZE = 4, LONGEST_RUN = 0xFF };

#define CRC_BIT(c) (((c) >> 1) ^ (((c)&1u) * 0xEDB88320u))
#define CRC_NIBBLE(c) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(c))))
#define CRC_FOUR(c) CRC_NIBBLE(c), CRC_NIBBLE((c) + 1), CRC_NIBBLE((c) + 2), CRC_NIBBLE((c) + 3)

static uint32_t crc_add(uint32_t crc, const uint8_t *data, size_t size) {
    static const uint32_t table[16] = {CRC_FOUR(0u), CRC_FOUR(4u), CRC_FOUR(8u), CRC_FOUR(12u)};
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= data[i];
        crc = (crc >> 4) ^ table[crc & 15];
        crc = (crc >> 4) ^ table[crc & 15];
    }
    return ~crc;
}

uint32_t rb_crc32(const void *data, size_t size) {
    return crc_add(0, data, size);
}

/* Each run of non-zero bytes follows a byte that holds its length plus one. */
typedef struct stuffer {
    uint8_t *run;
    uint8_t *next;
} stuffer;

static void end_run(stuffer *out) {
    *out->run = (uint8_t)(out->next - out->run);
    out->run = out->next++;
}

static void stuff(stuffer *out, const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (data[i] != 0) *out->next++ = data[i];
        if (data[i] == 0 || out->next - out->run == LONGEST_RUN) end_run(out);
    }
}

size_t rb_frame_encode(uint8_t wire[RB_FRAME_MAX_WIRE], const rb_frame *frame) {
    const rb_bytes payload = frame->payload;
    if (payload.size > RB_FRAME_MAX_PAYLOAD) return 0;
    uint8_t header[RB_FRAME_HEADER] = {MAGIC_0, MAGIC_1, RB_PROTOCOL_VERSION, frame->type};
    rb_store32_be(header + 4, frame->sequence);
    header[8] = (uint8_t)(payload.size >> 8);
    header[9] = (uint8_t)payload.size;
    uint8_t crc[CRC_SIZE];
    rb_store32_be(crc, crc_add(rb_crc32(header, sizeof header), payload.data, payload.size));

    wire[0] = 0;
    stuffer out = {wire + 1, wire + 2};
    stuff(&out, header, sizeof header);
    stuff(&out, payload.data, payload.size);
    stuff(&out, crc, sizeof crc);
    end_run(&out);
    *out.run = 0;
    return (size_t)(out.next - wire);
}

static void keep(rb_frame_reader *reader, uint8_t byte) {
    if (reader->size < sizeof reader->plain)
        reader->plain[reader->size++] = byte;
    else
        reader->overflowed = true;
}

static rb_frame_event parse(rb_frame *frame, const uint8_t *plain, size_t size) {
    if (size < RB_FRAME_HEADER + CRC_SIZE || plain[0] != MAGIC_0 || plain[1] != MAGIC_1) return RB_FRAME_BAD;
    const size_t length = (size_t)plain[8] << 8 | plain[9];
    if (length != size - RB_FRAME_HEADER - CRC_SIZE) return RB_FRAME_BAD;
    if (rb_load32_be(plain + size - CRC_SIZE) != rb_crc32(plain, size - CRC_SIZE)) return RB_FRAME_BAD;
    *frame = (rb_frame){.sequence = rb_load32_be(plain + 4)};
    if (plain[2] != RB_PROTOCOL_VERSION) return RB_FRAME_OTHER_VERSION;
    frame->type = plain[3];
    frame->payload = (rb_bytes){plain + RB_FRAME_HEADER, length};
    return RB_FRAME_READY;
}

static rb_frame_event end_frame(rb_frame *frame, rb_frame_reader *reader) {
    const bool whole = reader->run_left == 0 && !reader->overflowed;
    const size_t size = reader->size;
    reader->size = 0;
    reader->run_left = 0;
    reader->zero_follows = reader->started = reader->overflowed = false;
    return whole ? parse(frame, reader->plain, size) : RB_FRAME_BAD;
}

rb_frame_event rb_frame_read(rb_frame *frame, rb_frame_reader *reader, rb_bytes *input) {
    while (input->size > 0) {
        const uint8_t byte = *input->data++;
        input->size--;
        if (byte == 0) {
            if (reader->started) return end_frame(frame, reader);
        } else if (reader->run_left > 0) {
            keep(reader, byte);
            reader->run_left--;
        } else {
            if (reader->zero_follows) keep(reader, 0);
            reader->started = true;
            reader->zero_follows = byte != LONGEST_RUN;
            reader->run_left = (uint8_t)(byte - 1);
        }
    }
    return RB_FRAME_INCOMPLETE;
}
