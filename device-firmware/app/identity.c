#include "app/identity.h"

#include "app/audit_log.h"
#include "app/random.h"
#include "app/vault.h"
#include "app/work.h"
#include "base/ct.h"
#include "curve25519/curve25519.h"

/* A token that has lost its root still needs a channel in which to be reset. This never reaches flash. */
static root_record stand_in;

static const root_record *current(void) {
    return vault_root() ? vault_root() : &stand_in;
}

static bool make_root(root_record *root) {
    *root = (root_record){.state = RB_STATE_BLANK};
    if (!random_fill(root->identity_seed, sizeof root->identity_seed)) return false;
    rb_ed25519_public_key(root->identity, work_symmetric(), root->identity_seed);
    record_finish(root, sizeof *root);
    return true;
}

void identity_start(void) {
    rb_wipe(&stand_in, sizeof stand_in);
    vault_mount();
    if (vault_root()) log_mount(identity_key());
}

rb_token_status identity_renew(void) {
    root_record root;
    rb_token_status status = make_root(&root) ? vault_start_afresh(&root) : RB_TOKEN_NO_RANDOM;
    if (status == RB_TOKEN_OK) status = log_restart(root.identity);
    rb_wipe(&root, sizeof root);
    return status;
}

rb_token_status identity_ensure(void) {
    if (vault_root()) return RB_TOKEN_OK;
    if (vault_health() != RB_TOKEN_DAMAGED) return identity_renew();
    return record_is_sound(&stand_in, sizeof stand_in) || make_root(&stand_in) ? RB_TOKEN_OK
                                                                               : RB_TOKEN_NO_RANDOM;
}

const uint8_t *identity_key(void) {
    return current()->identity;
}

/* Anyone can have one log head signed twice, and a faulty signature beside a good one gives the key away. */
rb_token_status identity_sign(uint8_t signature[RB_CURVE_SIGNATURE_SIZE], rb_bytes message) {
    uint8_t again[RB_CURVE_SIGNATURE_SIZE];
    rb_ed25519_sign(signature, work_symmetric(), current()->identity_seed, current()->identity, message);
    rb_ed25519_sign(again, work_symmetric(), current()->identity_seed, current()->identity, message);
    if (rb_equal(signature, again, sizeof again) && record_is_sound(current(), sizeof(root_record)))
        return RB_TOKEN_OK;
    rb_wipe(signature, RB_CURVE_SIGNATURE_SIZE);
    identity_start();
    return RB_TOKEN_FAULT;
}
