#include "app/pin.h"

#include "app/key_cache.h"
#include "app/random.h"
#include "app/vault.h"

#include <string.h>

static uint8_t sealing_key[SEALING_KEY_SIZE];
static bool unlocked;

void pin_lock(void) {
    unlocked = false;
    rb_wipe(sealing_key, sizeof sealing_key);
    cache_drop();
}

rb_token_state pin_state(void) {
    if (!vault_root()) return vault_health() == RB_TOKEN_DAMAGED ? RB_STATE_BLOCKED : RB_STATE_BLANK;
    if (vault_root()->state == RB_STATE_BLANK) return RB_STATE_BLANK;
    const bool ready = vault_root()->state == RB_STATE_READY && vault_pin_failures() < RB_PIN_TRIES;
    return ready ? RB_STATE_READY : RB_STATE_BLOCKED;
}

uint8_t pin_tries_left(void) {
    switch (pin_state()) {
    case RB_STATE_BLANK: return RB_PIN_TRIES;
    case RB_STATE_READY: return (uint8_t)(RB_PIN_TRIES - vault_pin_failures());
    default: return 0;
    }
}

rb_token_status pin_access(void) {
    if (!vault_root() && vault_health() != RB_TOKEN_OK) return vault_health();
    switch (pin_state()) {
    case RB_STATE_BLANK: return RB_TOKEN_NOT_INITIALISED;
    case RB_STATE_READY: return unlocked ? RB_TOKEN_OK : RB_TOKEN_LOCKED;
    default: return RB_TOKEN_BLOCKED;
    }
}

/* The identity and the log stay, so that the owner can still see what the token signed. */
static rb_token_status destroy_keys(void) {
    root_record root = {.state = RB_STATE_BLOCKED};
    memcpy(root.identity, vault_root()->identity, sizeof root.identity);
    memcpy(root.identity_seed, vault_root()->identity_seed, sizeof root.identity_seed);
    const rb_token_status status = vault_start_afresh(&root);
    rb_wipe(&root, sizeof root);
    return status == RB_TOKEN_OK ? RB_TOKEN_BLOCKED : status;
}

void pin_start(void) {
    pin_lock();
    if (vault_root() && vault_root()->state == RB_STATE_READY && pin_state() == RB_STATE_BLOCKED)
        destroy_keys();
}

/* Each PIN gets a new sealing key, so an old PIN with an old copy of the flash opens no later key. */
static rb_token_status adopt_pin(const rb_new_pin *pin) {
    uint8_t fresh[SEALING_KEY_SIZE], trial[SEALING_KEY_SIZE];
    if (!random_fill(fresh, sizeof fresh)) return RB_TOKEN_NO_RANDOM;
    root_record root = *vault_root();
    root.state = RB_STATE_READY;
    root_seal(&root, fresh, pin);

    rb_token_status status = RB_TOKEN_FAULT;
    if (root_unseal(trial, &root, pin->stretched) && root_has_sealing_key(&root, trial))
        status = vault_reseal(&root, sealing_key, fresh);
    pin_lock();
    if (status == RB_TOKEN_OK) {
        memcpy(sealing_key, fresh, sizeof sealing_key);
        unlocked = true;
    }
    rb_wipe(fresh, sizeof fresh);
    rb_wipe(trial, sizeof trial);
    rb_wipe(&root, sizeof root);
    return status;
}

rb_token_status pin_set_first(const rb_new_pin *pin) {
    const rb_token_status access = pin_access();
    if (access == RB_TOKEN_OK || access == RB_TOKEN_LOCKED) return RB_TOKEN_ALREADY_INITIALISED;
    return access == RB_TOKEN_NOT_INITIALISED ? adopt_pin(pin) : access;
}

rb_token_status pin_change(const rb_new_pin *pin) {
    const rb_token_status access = pin_access();
    return access == RB_TOKEN_OK ? adopt_pin(pin) : access;
}

rb_token_status pin_unlock(const rb_unlock *unlock) {
    pin_lock();
    rb_token_status status = pin_access();
    if (status != RB_TOKEN_LOCKED) return status;
    if (pin_tries_left() <= RB_PIN_LAST_TRIES && !unlock->last_tries) return RB_TOKEN_LAST_TRIES;

    /* The try is spent before the PIN is touched, and looked at twice so that one glitch cannot save it. */
    const uint8_t spent = (uint8_t)(vault_pin_failures() + 1);
    status = vault_set_pin_failures(spent);
    if (status != RB_TOKEN_OK) return status;
    if (vault_pin_failures() != spent) return RB_TOKEN_FAULT;

    if (!root_unseal(sealing_key, vault_root(), unlock->stretched) ||
        !root_has_sealing_key(vault_root(), sealing_key))
        return spent < RB_PIN_TRIES ? RB_TOKEN_WRONG_PIN : destroy_keys();
    status = vault_set_pin_failures(0);
    unlocked = status == RB_TOKEN_OK;
    if (!unlocked) pin_lock();
    return status;
}

rb_token_status pin_open_key(key_record *key, const uint8_t fingerprint[RB_HASH_SIZE]) {
    const rb_token_status access = pin_access();
    if (access != RB_TOKEN_OK) return access;
    const size_t index = vault_find(fingerprint);
    if (index == VAULT_NO_KEY) return RB_TOKEN_NO_SUCH_KEY;
    vault_read(key, index);
    if (key_unseal(key, sealing_key)) return key_scheme(key) ? RB_TOKEN_OK : RB_TOKEN_UNKNOWN_SCHEME;
    return root_has_sealing_key(vault_root(), sealing_key) ? RB_TOKEN_DAMAGED : RB_TOKEN_FAULT;
}

bool pin_key_is_authentic(const key_record *key) {
    return key_is_authentic(key, sealing_key);
}

rb_token_status pin_store_key(key_record *key) {
    key_record trial;
    rb_token_status status = pin_open_key(&trial, key->fingerprint);
    if (status == RB_TOKEN_OK) status = RB_TOKEN_KEY_EXISTS;
    if (status == RB_TOKEN_NO_SUCH_KEY || status == RB_TOKEN_DAMAGED) {
        key_seal(key, sealing_key);
        trial = *key;
        const bool opens = key_unseal(&trial, sealing_key) && root_has_sealing_key(vault_root(), sealing_key);
        status = opens ? vault_put(vault_find(key->fingerprint), key) : RB_TOKEN_FAULT;
    }
    rb_wipe(&trial, sizeof trial);
    return status;
}
