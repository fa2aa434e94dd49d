#include "rollo/rollo.h"

#include <string.h>

static const rb_modulus p67 = {67, {5, 2, 1}}, p79 = {79, {9}}, p83 = {83, {7, 4, 2}}, p97 = {97, {6}};
static const rb_modulus p113 = {113, {9}}, p189 = {189, {6, 5, 2}}, p193 = {193, {15}},
                        p211 = {211, {11, 10, 8}};

/* The paper prints r = 9 for II-256, but its timings and ROLLO's own code have 8. */
static const rb_kem sets[] = {
    {"rollo-plus-I-128", &p83, &p67, 8, 7},   {"rollo-plus-I-192", &p97, &p79, 8, 8},
    {"rollo-plus-I-256", &p113, &p97, 9, 9},  {"rollo-plus-II-128", &p189, &p83, 8, 7},
    {"rollo-plus-II-192", &p193, &p97, 8, 8}, {"rollo-plus-II-256", &p211, &p97, 9, 8},
};

const rb_kem *rb_kem_at(size_t index) {
    return index < sizeof sets / sizeof *sets ? &sets[index] : NULL;
}

const rb_kem *rb_kem_find(const char *name, size_t name_size) {
    for (size_t i = 0; rb_kem_at(i); i++)
        if (strlen(sets[i].name) == name_size && memcmp(sets[i].name, name, name_size) == 0) return &sets[i];
    return NULL;
}

const char *rb_kem_name(const rb_kem *kem) {
    return kem->name;
}

size_t rb_kem_public_key_size(const rb_kem *kem) {
    return rb_table_bytes(kem->p_n->degree, kem->p_m->degree);
}

size_t rb_kem_secret_key_size(const rb_kem *kem) {
    return rb_table_bytes(kem->d, kem->p_m->degree) + rb_table_bytes(kem->d, kem->p_n->degree);
}

size_t rb_kem_ciphertext_size(const rb_kem *kem) {
    return rb_kem_public_key_size(kem);
}
