/* The three operations: their working memory, their sampling and their bytes. */
#include "base/bytes.h"
#include "base/ct.h"
#include "hash/sha2.h"
#include "kernels/backend.h"
#include "rollo/rollo.h"

enum {
    WORK_ALIGNMENT = sizeof(void *) == 4 ? 8 : 64,
    /* A good draw is dependent once in 2^59 at worst, so this many in a row mean a broken source. */
    DRAW_TRIES = 8,
    STACK_USED = sizeof(void *) == 4 ? 2560 : 4096,
};

static const rb_rollo_kernels *kernels_for(const rb_backend *backend) {
#if defined(__x86_64__)
    if (backend->instruction_set == RB_AVX2) return &rb_rollo_avx2;
#elif defined(__aarch64__)
    if (backend->instruction_set == RB_NEON) return &rb_rollo_neon;
#endif
    (void)backend;
    return &rb_rollo_portable;
}

/* With no memory, only counts. */
typedef struct arena {
    uint64_t *memory;
    size_t words;
} arena;

static rb_table take_table(arena *from, size_t rows, size_t words, size_t unit) {
    const rb_table table = {from->memory ? from->memory + from->words : NULL, rows, words,
                            rb_round_up(rows, unit)};
    from->words += table.stride * words;
    return table;
}

/* Returns the size in bytes. */
static size_t lay_out(rb_rollo *job, const rb_kem *kem, rb_kem_operation operation, uint64_t *memory) {
    arena from = {memory, 0};
    const size_t n = kem->p_n->degree, m = kem->p_m->degree, l_words = rb_words_for(n);
    const size_t weight = operation == RB_KEM_ENCAPSULATE ? kem->r : kem->d;
    job->kem = kem;
    job->n = n;
    job->m = m;
    job->element = take_table(&from, n, RB_K_WORDS, 64);
    job->rows = take_table(&from, n, RB_K_WORDS, 64);
    job->columns = take_table(&from, m, l_words, 64);
    job->wide_rows = take_table(&from, n, 2 * RB_K_WORDS, RB_ROW_GROUP);
    job->wide_columns = take_table(&from, m, 2 * l_words, RB_ROW_GROUP);
    job->basis = take_table(&from, weight, RB_K_WORDS, RB_ROW_GROUP);
    job->patterns = take_table(&from, weight, 2 * l_words, RB_ROW_GROUP);
    job->copy = take_table(&from, weight, 2 * l_words, RB_ROW_GROUP);
    job->canonical = take_table(&from, kem->r, 2 * RB_K_WORDS, RB_ROW_GROUP);
    job->packed = (uint8_t *)take_table(&from, rb_words_for(2 * n * weight), 1, RB_ROW_GROUP).data;
    if (operation == RB_KEM_KEYGEN) {
        job->conjugate = take_table(&from, n, RB_K_WORDS, RB_ROW_GROUP);
        job->powers = take_table(&from, n, l_words, RB_ROW_GROUP);
        job->wide_powers = take_table(&from, n / 2 + 1, 2 * l_words, RB_ROW_GROUP);
        job->convolution = take_table(&from, rb_rollo_convolution_words(n), 1, RB_ROW_GROUP);
    } else if (operation == RB_KEM_DECAPSULATE) {
        job->syndrome_space = take_table(&from, (size_t)kem->r * kem->d, 2 * RB_K_WORDS, RB_ROW_GROUP);
        job->candidates = take_table(&from, (size_t)kem->r * kem->d, 2 * RB_K_WORDS, RB_ROW_GROUP);
    }
    return from.words * sizeof(uint64_t);
}

size_t rb_kem_work_size(const rb_backend *backend, const rb_kem *kem, rb_kem_operation operation) {
    (void)backend;
    rb_rollo job;
    return lay_out(&job, kem, operation, NULL) + WORK_ALIGNMENT - 1;
}

/* Draws `out.rows` independent rows. A row of `parts` numbers has them side by side, each in its own words.
 */
static rb_status draw(const rb_rollo *job, rb_table out, size_t width, size_t parts) {
    const rb_context *context = job->context;
    const rb_bytes drawn = {job->packed, rb_table_bytes(out.rows, parts * width)};
    const rb_table copy = rb_planes(job->copy, 0, out.words);
    const size_t words = out.words / parts;
    for (int tries = 0; tries < DRAW_TRIES; tries++) {
        if (!context->random || !context->random(context->user, job->packed, drawn.size)) break;
        for (size_t i = 0; i < parts; i++)
            rb_table_unpack(rb_planes(out, i * words, words), drawn, width, i * width, parts * width);
        rb_table_copy(copy, out);
        const uint32_t rank = job->kernels->eliminate(&copy, copy.words);
        /* A discarded draw says nothing about the next. */
        if (!rb_reveal(rb_mask_nonzero(rank ^ (uint32_t)out.rows))) return RB_OK;
    }
    return RB_NO_RANDOM;
}

static rb_status sample(const rb_rollo *job) {
    const rb_status status = draw(job, job->basis, job->m, 1);
    return status == RB_OK ? draw(job, job->patterns, job->n, 2) : status;
}

/* The first or the second of the two sampled elements, which share their support. */
static rb_low_weight sampled(const rb_rollo *job, size_t which) {
    const size_t words = job->patterns.words / 2;
    return (rb_low_weight){job->basis, rb_planes(job->patterns, which * words, words)};
}

static void hash_support(uint8_t shared[RB_KEM_SHARED_SIZE], const rb_rollo *job) {
    rb_table_pack(job->packed, rb_planes(job->canonical, 0, RB_K_WORDS), job->m);
    rb_sha2_digest(shared, job->context->backend->symmetric, RB_SHA256, job->packed,
                   rb_table_bytes(job->kem->r, job->m));
}

static void publish_element(uint8_t *out, const rb_rollo *job) {
    rb_table_pack(out, job->element, job->m);
    RB_DECLASSIFY(out, rb_table_bytes(job->n, job->m)); /* a public key or a ciphertext */
}

static bool read_element(const rb_rollo *job, rb_bytes packed) {
    rb_table_unpack(job->element, packed, job->m, 0, job->m);
    return rb_table_bytes_are_tidy(packed.data, job->n, job->m);
}

/* The arguments of an operation, of the right sizes and in the public function's order. */
typedef struct arguments {
    uint8_t *out[2];
    rb_bytes in[2];
} arguments;

/* h = h2 / h1 */
static rb_status generate(rb_rollo *job, const arguments *call) {
    const rb_low_weight h1 = sampled(job, 0), h2 = sampled(job, 1);
    bool invertible = false;
    for (int tries = 0; tries < DRAW_TRIES && !invertible; tries++) {
        const rb_status status = sample(job);
        if (status != RB_OK) return status;
        invertible = rb_reveal(rb_table_nonzero(h1.patterns)); /* as for a discarded draw */
    }
    if (!invertible) return RB_NO_RANDOM;

    const rb_poly norm = rb_rollo_invert(job, h1);
    const rb_low_weight h2_over_norm = {rb_planes(job->copy, 0, RB_K_WORDS), h2.patterns};
    rb_rollo_scale(job, h2_over_norm.basis, h2.basis, rb_rollo_invert_in_k(job, norm));
    rb_rollo_multiply(job, h2_over_norm);
    if (job->cancelled) return RB_CANCELLED;

    publish_element(call->out[0], job);
    rb_table_pack(call->out[1], h1.basis, job->m);
    rb_table_pack(call->out[1] + rb_table_bytes(job->kem->d, job->m), h1.patterns, job->n);
    return RB_OK;
}

/* c = e1 + e2 h */
static rb_status encapsulate(rb_rollo *job, const arguments *call) {
    if (!read_element(job, call->in[0])) return RB_MALFORMED;
    const rb_status status = sample(job);
    if (status != RB_OK) return status;
    rb_rollo_multiply(job, sampled(job, 1));
    if (job->cancelled) return RB_CANCELLED;
    rb_rollo_add(job, sampled(job, 0));
    publish_element(call->out[0], job);

    const rb_table basis = rb_planes(job->canonical, 0, RB_K_WORDS);
    const rb_table pivots = rb_planes(job->canonical, RB_K_WORDS, RB_K_WORDS);
    job->kernels->echelon(&basis, &pivots, &job->basis);
    hash_support(call->out[1], job);
    return RB_OK;
}

/* s = h1 c = h1 e1 + h2 e2 */
static rb_status decapsulate(rb_rollo *job, const arguments *call) {
    const rb_low_weight h1 = sampled(job, 0);
    const rb_bytes key = call->in[0];
    const size_t d = job->kem->d, basis_size = rb_table_bytes(d, job->m);
    if (!rb_table_bytes_are_tidy(key.data, d, job->m) ||
        !rb_table_bytes_are_tidy(key.data + basis_size, d, job->n) || !read_element(job, call->in[1]))
        return RB_MALFORMED;
    rb_table_unpack(h1.basis, key, job->m, 0, job->m);
    rb_table_unpack(h1.patterns, key, job->n, 8 * basis_size, job->n);
    rb_rollo_multiply(job, h1);
    const uint32_t accepted = rb_rollo_decode(job);
    if (job->cancelled) return RB_CANCELLED;

    /* The caller learns this anyway, but not which of the decoder's tests failed. */
    if (!rb_reveal(accepted)) {
        memset(call->out[0], 0, RB_KEM_SHARED_SIZE);
        return RB_REJECTED;
    }
    hash_support(call->out[0], job);
    return RB_OK;
}

/* The kernels leave rows of secret tables in their frames. */
static __attribute__((noinline)) void wipe_stack(void) {
    uint64_t used[STACK_USED / sizeof(uint64_t)];
    rb_wipe(used, sizeof used);
}

/* `steps` is volatile so that it is never inlined, and its frame lies in what wipe_stack covers. */
static rb_status run(const rb_context *context, const rb_kem *kem, rb_kem_operation operation,
                     rb_status (*volatile steps)(rb_rollo *, const arguments *), const arguments *call) {
    if (context->work.size < rb_kem_work_size(context->backend, kem, operation)) return RB_NO_MEMORY;
    uint64_t *memory =
        (uint64_t *)(context->work.data + (0 - (uintptr_t)context->work.data) % WORK_ALIGNMENT);
    rb_rollo job = {.context = context, .kernels = kernels_for(context->backend)};
    const size_t size = lay_out(&job, kem, operation, memory);
    memset(memory, 0, size);
    const rb_status status = steps(&job, call);
    rb_wipe(memory, size);
    wipe_stack();
    return status;
}

rb_status rb_kem_keygen(const rb_context *context, const rb_kem *kem, rb_buffer public_key,
                        rb_buffer secret_key) {
    if (public_key.size != rb_kem_public_key_size(kem) || secret_key.size != rb_kem_secret_key_size(kem))
        return RB_BAD_LENGTH;
    return run(context, kem, RB_KEM_KEYGEN, generate,
               &(arguments){.out = {public_key.data, secret_key.data}});
}

rb_status rb_kem_encapsulate(const rb_context *context, const rb_kem *kem, rb_buffer ciphertext,
                             rb_buffer shared, rb_bytes public_key) {
    if (ciphertext.size != rb_kem_ciphertext_size(kem) || shared.size != RB_KEM_SHARED_SIZE ||
        public_key.size != rb_kem_public_key_size(kem))
        return RB_BAD_LENGTH;
    return run(context, kem, RB_KEM_ENCAPSULATE, encapsulate,
               &(arguments){.out = {ciphertext.data, shared.data}, .in = {public_key}});
}

rb_status rb_kem_decapsulate(const rb_context *context, const rb_kem *kem, rb_buffer shared,
                             rb_bytes secret_key, rb_bytes ciphertext) {
    if (shared.size != RB_KEM_SHARED_SIZE || secret_key.size != rb_kem_secret_key_size(kem) ||
        ciphertext.size != rb_kem_ciphertext_size(kem))
        return RB_BAD_LENGTH;
    return run(context, kem, RB_KEM_DECAPSULATE, decapsulate,
               &(arguments){.out = {shared.data}, .in = {secret_key, ciphertext}});
}
