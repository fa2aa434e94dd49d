// A way round Unicorn 2.0's slow path, which every store takes, and every load once a memory hook exists.
//
// Its generated code reaches that path through exported functions, so definitions of the same names in this
// program take their place. They are told the host address that they return to, which also names the guest's
// instruction and so saves a hook on each one. With any other Unicorn, or one linked so that its names cannot
// be replaced, all of this steps aside and the documented hooks give the same results more slowly.
#pragma once

#include <cstdint>

struct uc_struct;

namespace emu {

class Cpu;

namespace shortcut {

// The core whose accesses take the shortcut, while it runs.
extern Cpu *running;

// Returns the engine's inner CPU object, or null if the shortcut cannot be used. No memory may be mapped yet.
void *probe(uc_struct *engine);

// The guest instruction whose generated code holds `site`, or 0.
uint32_t guest_address(void *inner_cpu, uintptr_t site);

} // namespace shortcut
} // namespace emu
