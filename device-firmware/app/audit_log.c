#include "app/audit_log.h"

#include "app/layout.h"
#include "app/ring.h"
#include "app/work.h"

#include <string.h>

/* With counter 0 it is no entry, and only says whose log this is. */
typedef struct log_record {
    uint8_t owner[8]; /* the start of the identity */
    rb_log_entry entry;
    uint8_t chain_before[RB_HASH_SIZE];
} log_record;

_Static_assert(sizeof(log_record) == RING_MAX_PAYLOAD, "a stored format");

static ring records;
static uint8_t owner[RB_CURVE_KEY_SIZE];
static size_t damaged;
static bool failed;

static bool is_entry(const log_record *record) {
    return record->entry.counter > 0 && memcmp(record->owner, owner, sizeof record->owner) == 0;
}

static rb_log_position position_before(const log_record *record) {
    rb_log_position position = {.counter = record->entry.counter - 1};
    memcpy(position.chain, record->chain_before, sizeof position.chain);
    return position;
}

static rb_log_position position_after(const log_record *record) {
    rb_log_position position;
    if (is_entry(record)) {
        position = position_before(record);
        rb_log_extend(&position, work_symmetric(), &record->entry);
    } else {
        rb_log_start(&position, work_symmetric(), owner);
    }
    return position;
}

static log_record latest(void) {
    log_record record;
    memcpy(&record, records.latest, sizeof record);
    return record;
}

/* The next record, with its fingerprint and hash still zero. */
static log_record successor(const log_record *record) {
    const rb_log_position position = position_after(record);
    log_record next = {.entry.counter = position.counter + 1};
    memcpy(next.owner, owner, sizeof next.owner);
    memcpy(next.chain_before, position.chain, sizeof next.chain_before);
    return next;
}

static void recover(void) {
    records = (ring){
        .first_page = LOG_FIRST_PAGE, .pages = LOG_PAGES, .slot_size = RING_OVERHEAD + sizeof(log_record)};
    ring_mount(&records);
    damaged += records.lost;
    if (!records.unsettled) return;
    /* Each lost record may stand for a signature that was released, so its counter value is used up. */
    log_record record = latest();
    for (uint32_t i = 0; i < records.lost; i++) record = successor(&record);
    failed = !ring_settle(&records, &record);
}

void log_mount(const uint8_t identity[RB_CURVE_KEY_SIZE]) {
    memcpy(owner, identity, sizeof owner);
    damaged = 0;
    failed = false;
    recover();
}

rb_token_status log_restart(const uint8_t identity[RB_CURVE_KEY_SIZE]) {
    log_mount(identity);
    damaged = 0;
    if (records.empty) return RB_TOKEN_OK;
    log_record record = {0};
    memcpy(record.owner, owner, sizeof record.owner);
    failed = !ring_settle(&records, &record) || !ring_forget_history(&records);
    return log_health();
}

rb_token_status log_health(void) {
    return failed ? RB_TOKEN_FLASH_FAILED : RB_TOKEN_OK;
}

size_t log_damaged_records(void) {
    return damaged;
}

rb_log_position log_head(void) {
    if (!failed && !records.empty && !ring_intact(&records)) recover();
    const log_record record = latest();
    return position_after(&record);
}

rb_token_status log_append(const rb_log_entry *entry) {
    if (failed) return RB_TOKEN_FLASH_FAILED;
    const log_record last = latest();
    log_record next = successor(&last);
    /* Twice, since a wrong link would cut off all that went before. */
    const log_record again = successor(&last);
    if (entry->counter != next.entry.counter || memcmp(&next, &again, sizeof next) != 0)
        return RB_TOKEN_FAULT;
    next.entry = *entry;
    failed = !ring_append(&records, &next);
    return log_health();
}

/* Follows the chain rather than the slots, which also hold repeats and records that a power cut orphaned. */
void log_read(rb_log_page *page, const rb_log_position *from) {
    page->count = 0;
    page->before = *from;
    for (uint32_t age = 0; age < ring_slots(&records); age++) {
        if (page->count == RB_LOG_ENTRIES_PER_REPLY || page->before.counter == 0) return;
        log_record record;
        if (!ring_read(&record, &records, age) || record.entry.counter != page->before.counter) continue;
        const rb_log_position after = position_after(&record);
        if (!rb_log_same_position(&after, &page->before)) continue;
        page->entries[page->count++] = record.entry;
        page->before = position_before(&record);
    }
}
