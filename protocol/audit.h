/* The hash chain over a token's signatures, and the head that its identity key signs.
 *
 * To check a log: verify the head's signature of rb_log_head_message, then read pages backwards from the
 * head's position and pass each to rb_log_page_leads_to. A log that reaches counter 0 must end at
 * rb_log_start. */
#ifndef RB_PROTOCOL_AUDIT_H
#define RB_PROTOCOL_AUDIT_H

#include "kernels/symmetric.h"
#include "protocol/messages.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RB_LOG_HEAD_TAG "rainbow-token-log-head-v1"

enum { RB_LOG_HEAD_MESSAGE_SIZE = sizeof RB_LOG_HEAD_TAG + RB_LOG_NONCE_SIZE + 8 + RB_HASH_SIZE };

/* The position before a token's first signature. */
void rb_log_start(rb_log_position *position, const rb_symmetric *symmetric,
                  const uint8_t identity[RB_CURVE_KEY_SIZE]);
/* Moves a position past one entry. */
void rb_log_extend(rb_log_position *position, const rb_symmetric *symmetric, const rb_log_entry *entry);
bool rb_log_same_position(const rb_log_position *a, const rb_log_position *b);

/* Whether the page's entries, with no counter left out, take its `before` to `position`. */
RB_CHECKED bool rb_log_page_leads_to(const rb_symmetric *symmetric, const rb_log_page *page,
                                     const rb_log_position *position);

void rb_log_head_message(uint8_t message[RB_LOG_HEAD_MESSAGE_SIZE], const uint8_t nonce[RB_LOG_NONCE_SIZE],
                         const rb_log_position *head);

#ifdef __cplusplus
}
#endif
#endif
