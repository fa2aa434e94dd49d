/* usage: check_backends ANSWERS [--expect=NAME,NAME...] [--kernels[-briefly]] [--kems] [--all-sets] [SET...]
 * Checks each vector back end that dispatch offers, or `portable` if there is none, and the stack it takes.
 */
#include "backends/checks.h"
#include "rollo/known_answers.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { STACK_LIMIT = 256 << 10, STACK_SIZE = 4 * STACK_LIMIT, PAINT = 0xa5, SEEDS = 300 };

static void *allocations[1024];
static size_t allocated, failures;

uint8_t *trial_memory(size_t size) {
    if (allocated == sizeof allocations / sizeof allocations[0] ||
        posix_memalign(&allocations[allocated], RB_ALIGNMENT, size) != 0)
        abort();
    return memset(allocations[allocated++], PAINT, size);
}

static void end_trial(void) {
    while (allocated > 0) free(allocations[--allocated]);
}

static void report(const rb_backend *backend, const char *subject, const char *wrong) {
    printf("%s, %s: %s%s\n", backend->name, subject, wrong != NULL ? "FAILED at " : "ok",
           wrong != NULL ? wrong : "");
    failures += wrong != NULL;
    end_trial();
}

static void check_properties(const rb_backend *backend, const kernel_property *property, uint32_t seeds) {
    for (; property->name != NULL; property++) {
        uint32_t seed = 0;
        for (; seed < seeds && property->holds(backend, seed); seed++) end_trial();
        char where[32];
        snprintf(where, sizeof where, "seed %u", seed);
        report(backend, property->name, seed < seeds ? where : NULL);
    }
}

static void check_set(const rb_backend *backend, const rb_scheme *scheme, const char *answers) {
    report(backend, rb_scheme_name(scheme), check_known_answers(backend, scheme, answers));
}

static bool dispatch_offers(const char *names) {
    char offered[128] = "";
    for (size_t i = 0; rb_backend_at(i) != NULL; i++)
        snprintf(offered + strlen(offered), sizeof offered - strlen(offered), ",%s", rb_backend_at(i)->name);
    return strcmp(offered + 1, names) == 0;
}

static void check(const rb_backend *backend, const char *what, const char *answers) {
    static const char expect[] = "--expect=";
    const rb_scheme *scheme = rb_scheme_find(what, strlen(what));
    if (scheme != NULL) {
        check_set(backend, scheme, answers);
    } else if (strcmp(what, "--all-sets") == 0) {
        for (size_t i = 0; rb_scheme_at(i) != NULL; i++) check_set(backend, rb_scheme_at(i), answers);
    } else if (strcmp(what, "--kems") == 0) {
        for (size_t i = 0; rb_kem_at(i) != NULL; i++)
            report(backend, rb_kem_name(rb_kem_at(i)),
                   rollo_gives_known_answer(backend, rb_kem_at(i)) ? NULL : "the known answer");
    } else if (strcmp(what, "--kernels") == 0 || strcmp(what, "--kernels-briefly") == 0) {
        const uint32_t seeds = strcmp(what, "--kernels") == 0 ? SEEDS : SEEDS / 5;
        check_properties(backend, kernel_properties, seeds);
        if (backend != &rb_backend_portable) check_properties(backend, vector_properties, seeds / 2);
    } else if (strncmp(what, expect, strlen(expect)) == 0) {
        report(backend, what, dispatch_offers(what + strlen(expect)) ? NULL : "dispatch");
    } else {
        report(backend, what, "understanding it");
    }
}

typedef struct job {
    const rb_backend *backend;
    char **arguments;
} job;

static void *run(void *argument) {
    const job *self = argument;
    for (char **what = self->arguments + 2; *what != NULL; what++)
        check(self->backend, *what, self->arguments[1]);
    return NULL;
}

/* Returns how deep the job went, the checks' and the thread's own use included. */
static size_t run_on_painted_stack(job self) {
    static _Alignas(4096) uint8_t stack[STACK_SIZE];
    memset(stack, PAINT, sizeof stack);
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0 || pthread_attr_setstack(&attributes, stack, sizeof stack) != 0 ||
        pthread_create(&thread, &attributes, run, &self) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    pthread_attr_destroy(&attributes);
    size_t untouched = 0;
    while (untouched < sizeof stack && stack[untouched] == PAINT) untouched++;
    return sizeof stack - untouched;
}

int main(int count, char **arguments) {
    if (count < 3) return 2;
    for (size_t i = 0; rb_backend_at(i) != NULL; i++) {
        const rb_backend *backend = rb_backend_at(i);
        if (backend == &rb_backend_portable && i > 0) break;
        char subject[48];
        const size_t depth = run_on_painted_stack((job){backend, arguments});
        snprintf(subject, sizeof subject, "%zu bytes of stack", depth);
        report(backend, subject, depth > STACK_LIMIT ? "the limit" : NULL);
    }
    return failures > 0;
}
