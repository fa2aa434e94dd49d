#include "core/shortcut.hpp"

#include "core/cpu_access.hpp"

#include <dlfcn.h>
#include <unicorn/unicorn.h>

#include <cstdlib>

namespace emu::shortcut {
namespace {

void *last_executed = nullptr;
uint32_t *wanted_address = nullptr;

template <class Function>
Function *original(const char *name) {
    return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

} // namespace

Cpu *running = nullptr;

void *probe(uc_struct *engine) {
    unsigned major = 0, minor = 0;
    uc_version(&major, &minor);
    if (major != 2 || minor != 0 || getenv("RAINBOW_EMU_PLAIN_HOOKS")) return nullptr;
    last_executed = nullptr;
    uc_emu_start(engine, 0x30000001, 0, 0, 0); // fails at once, but only after passing through cpu_exec_arm
    return last_executed;
}

uint32_t guest_address(void *inner_cpu, uintptr_t site) {
    static const auto restore = original<bool(void *, uintptr_t, bool)>("cpu_restore_state_arm");
    uint32_t address = 0;
    wanted_address = &address;
    restore(inner_cpu, site, false);
    wanted_address = nullptr;
    return address;
}

#define REPLACEMENT extern "C" [[gnu::visibility("default")]]

REPLACEMENT int cpu_exec_arm(void *engine, void *inner_cpu) {
    static const auto next = original<int(void *, void *)>("cpu_exec_arm");
    last_executed = inner_cpu;
    return next(engine, inner_cpu);
}

REPLACEMENT void restore_state_to_opc_arm(void *state, void *block, uint32_t *words) {
    static const auto next = original<void(void *, void *, uint32_t *)>("restore_state_to_opc_arm");
    if (wanted_address)
        *wanted_address = words[0];
    else
        next(state, block, words);
}

#define LOAD(name, Type)                                                                                     \
    [[gnu::noinline]] static uint64_t slow_##name(void *state, uint32_t address, uint32_t mode,              \
                                                  uintptr_t site) {                                          \
        static const auto next = original<decltype(slow_##name)>(#name);                                     \
        return next(state, address, mode, site);                                                             \
    }                                                                                                        \
    REPLACEMENT uint64_t name(void *state, uint32_t address, uint32_t mode, uintptr_t site) {                \
        Type value = 0;                                                                                      \
        return running && running->load(address, value, site) ? value                                        \
                                                              : slow_##name(state, address, mode, site);     \
    }

#define STORE(name, Type)                                                                                    \
    [[gnu::noinline]] static void slow_##name(void *state, uint32_t address, Type value, uint32_t mode,      \
                                              uintptr_t site) {                                              \
        static const auto next = original<decltype(slow_##name)>(#name);                                     \
        next(state, address, value, mode, site);                                                             \
    }                                                                                                        \
    REPLACEMENT void name(void *state, uint32_t address, Type value, uint32_t mode, uintptr_t site) {        \
        if (!running || !running->store(address, value, site))                                               \
            slow_##name(state, address, value, mode, site);                                                  \
    }

LOAD(helper_ret_ldub_mmu_arm, uint8_t)
LOAD(helper_le_lduw_mmu_arm, uint16_t)
LOAD(helper_le_ldul_mmu_arm, uint32_t)
LOAD(helper_le_ldq_mmu_arm, uint64_t)
STORE(helper_ret_stb_mmu_arm, uint8_t)
STORE(helper_le_stw_mmu_arm, uint16_t)
STORE(helper_le_stl_mmu_arm, uint32_t)
STORE(helper_le_stq_mmu_arm, uint64_t)

} // namespace emu::shortcut
