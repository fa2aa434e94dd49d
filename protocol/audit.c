#include "protocol/audit.h"

#include "base/bytes.h"
#include "hash/sha2.h"

void rb_log_start(rb_log_position *position, const rb_symmetric *symmetric,
                  const uint8_t identity[RB_CURVE_KEY_SIZE]) {
    static const char tag[] = "rainbow-token-log-start-v1";
    rb_sha2 hash;
    rb_sha2_start(&hash, symmetric, RB_SHA256);
    rb_sha2_add(&hash, tag, sizeof tag);
    rb_sha2_add(&hash, identity, RB_CURVE_KEY_SIZE);
    rb_sha2_finish(position->chain, &hash);
    position->counter = 0;
}

void rb_log_extend(rb_log_position *position, const rb_symmetric *symmetric, const rb_log_entry *entry) {
    static const char tag[] = "rainbow-token-log-entry-v1";
    uint8_t counter[8];
    rb_store64_be(counter, entry->counter);
    rb_sha2 hash;
    rb_sha2_start(&hash, symmetric, RB_SHA256);
    rb_sha2_add(&hash, tag, sizeof tag);
    rb_sha2_add(&hash, position->chain, sizeof position->chain);
    rb_sha2_add(&hash, counter, sizeof counter);
    rb_sha2_add(&hash, entry->fingerprint, sizeof entry->fingerprint);
    rb_sha2_add(&hash, entry->statement_hash, sizeof entry->statement_hash);
    rb_sha2_finish(position->chain, &hash);
    position->counter = entry->counter;
}

bool rb_log_same_position(const rb_log_position *a, const rb_log_position *b) {
    return a->counter == b->counter && memcmp(a->chain, b->chain, sizeof a->chain) == 0;
}

bool rb_log_page_leads_to(const rb_symmetric *symmetric, const rb_log_page *page,
                          const rb_log_position *position) {
    rb_log_position reached = page->before;
    for (size_t i = page->count; i-- > 0;) {
        if (page->entries[i].counter == 0 || page->entries[i].counter - 1 != reached.counter) return false;
        rb_log_extend(&reached, symmetric, &page->entries[i]);
    }
    return rb_log_same_position(&reached, position);
}

void rb_log_head_message(uint8_t message[RB_LOG_HEAD_MESSAGE_SIZE], const uint8_t nonce[RB_LOG_NONCE_SIZE],
                         const rb_log_position *head) {
    memcpy(message, RB_LOG_HEAD_TAG, sizeof RB_LOG_HEAD_TAG);
    message += sizeof RB_LOG_HEAD_TAG;
    memcpy(message, nonce, RB_LOG_NONCE_SIZE);
    rb_store64_be(message + RB_LOG_NONCE_SIZE, head->counter);
    memcpy(message + RB_LOG_NONCE_SIZE + 8, head->chain, sizeof head->chain);
}
