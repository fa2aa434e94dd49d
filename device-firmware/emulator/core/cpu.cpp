#include "core/cpu_access.hpp"
#include "core/errors.hpp"
#include "core/shortcut.hpp"

#include <fmt/core.h>
#include <unicorn/unicorn.h>

#include <cstring>
#include <utility>

namespace emu {
namespace {

constexpr uint32_t MARK = 0xE0000000; // the trace unit's first stimulus port
constexpr uint32_t DWT_CTRL = 0xE0001000, DWT_CYCCNT = 0xE0001004, CPACR = 0xE000ED88, DEMCR = 0xE000EDFC;

void check(uc_err error) {
    if (error != UC_ERR_OK) throw SetupError(std::string("Unicorn: ") + uc_strerror(error));
}

int unicorn_register(int index) {
    if (index >= Cpu::S0) return UC_ARM_REG_S0 + index - Cpu::S0;
    const int high[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_PC};
    return index < Cpu::SP ? UC_ARM_REG_R0 + index : high[index - Cpu::SP];
}

} // namespace

// Unicorn's callbacks. No exception may pass through its generated code.
struct Cpu::Hooks {
    static Cpu &self(void *user) { return *static_cast<Cpu *>(user); }

    template <class Callback>
    static void add(Cpu &cpu, int type, Callback *callback) {
        uc_hook handle = 0;
        check(uc_hook_add(cpu.engine_, &handle, type, reinterpret_cast<void *>(callback), &cpu, uint64_t{1},
                          uint64_t{0}));
    }

    static void block(uc_engine *, uint64_t address, uint32_t size, void *user) {
        self(user).enter(uint32_t(address), size);
    }

    static void instruction(uc_engine *, uint64_t address, uint32_t, void *user) {
        Cpu &cpu = self(user);
        cpu.pc_ = uint32_t(address);
        if (cpu.detailed_ && cpu.observer && !cpu.stop_) cpu.observer->on_instruction(cpu.pc_);
    }

    static void trap(uc_engine *, uint64_t, uint32_t, void *user) { self(user).trap_(); }

    static void access(uc_engine *, uc_mem_type, uint64_t address, int size, int64_t, void *user) {
        self(user).account(uint32_t(address), size);
    }

    static bool bad_access(uc_engine *, uc_mem_type type, uint64_t address, int, int64_t, void *user) {
        const char *what = type == UC_MEM_WRITE_PROT       ? "store to read-only memory"
                           : type == UC_MEM_WRITE_UNMAPPED ? "store to nothing"
                           : type == UC_MEM_READ_UNMAPPED  ? "load from nothing"
                                                           : "jump outside flash";
        self(user).fail(fmt::format("{} at {:#010x}", what, address));
        return false;
    }

    static void exception(uc_engine *engine, uint32_t number, void *user) {
        constexpr uint32_t BREAKPOINT = 7;
        Cpu &cpu = self(user);
        if (number != BREAKPOINT) cpu.fail(fmt::format("the core took exception {}", number));
        cpu.check_fpu();
        if (!cpu.stop_) cpu.stop_ = Stop::Breakpoint;
        uc_emu_stop(engine);
    }

    static uint64_t read(uc_engine *, uint64_t offset, unsigned size, void *user) {
        const auto &[cpu, base] = *static_cast<Window *>(user);
        return cpu->read(base + uint32_t(offset), size);
    }

    static void write(uc_engine *, uint64_t offset, unsigned size, uint64_t value, void *user) {
        const auto &[cpu, base] = *static_cast<Window *>(user);
        cpu->write(base + uint32_t(offset), size, uint32_t(value));
    }
};

Cpu::Cpu(const Image &image, uint8_t *flash, uint8_t *ram, Bus &bus, bool exact)
    : image_(image), flash_(flash), ram_(ram), bus_(bus), exact_(exact), meter_(flash) {
    // UC_MODE_MCLASS would replace the model with a Cortex-M33.
    check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &engine_));
    check(uc_ctl_set_cpu_model(engine_, UC_CPU_ARM_CORTEX_M4));
    inner_cpu_ = shortcut::probe(engine_);
    check(uc_mem_map_ptr(engine_, RAM_BASE, RAM_BYTES, UC_PROT_READ | UC_PROT_WRITE, ram));
    map_bus(SYSTEM_BASE, SYSTEM_BYTES);
    Hooks::add(*this, UC_HOOK_BLOCK, Hooks::block);
    Hooks::add(*this, UC_HOOK_INTR, Hooks::exception);
    Hooks::add(*this, UC_HOOK_MEM_INVALID, Hooks::bad_access);
    if (exact && !inner_cpu_) Hooks::add(*this, UC_HOOK_CODE, Hooks::instruction);
    if (exact) Hooks::add(*this, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, Hooks::access);
    uint32_t vectors[2];
    memcpy(vectors, flash, sizeof vectors);
    stack_room_ = unused_stack_ = vectors[0] - RAM_BASE;
    set(SP, vectors[0]);
    set(PC, vectors[1]);
}

Cpu::~Cpu() {
    uc_close(engine_);
}

void Cpu::map_flash(uint32_t address, uint32_t size, uint8_t *bytes) {
    check(uc_mem_map_ptr(engine_, address, size, UC_PROT_READ | UC_PROT_EXEC, bytes));
    std::fill_n(&plain_pages_[address / FLASH_PAGE_BYTES], size / FLASH_PAGE_BYTES, true);
}

void Cpu::map_bus(uint32_t address, uint32_t size) {
    Window &window = windows_.emplace_back(Window{this, address});
    check(uc_mmio_map(engine_, address, size, Hooks::read, &window, Hooks::write, &window));
    if (address >= PERIPHERAL_BASE) std::fill_n(&bus_megabytes_[address >> 20], size >> 20, true);
}

Cpu::Stop Cpu::run(uint64_t until) {
    if (halted_) return Stop::Halted;
    until_ = until;
    stop_.reset();
    running_ = true;
    shortcut::running = inner_cpu_ ? this : nullptr;
    const uc_err error = uc_emu_start(engine_, get(PC) | 1, UINT32_MAX, 0, 0);
    running_ = false;
    shortcut::running = nullptr;
    // While a code hook exists, Unicorn leaves the program counter on the last instruction that ran.
    if (stop_ == Stop::Paused) set(PC, resume_at_);
    if (error == UC_ERR_INSN_INVALID) fail("undefined instruction, or WFE");
    if (error != UC_ERR_OK) fail(uc_strerror(error));
    if (!failure_.empty()) throw Violation(std::exchange(failure_, {}));
    return stop_.value_or(Stop::Sleeping); // only WFI ends a run unasked
}

// Stopping from a bus access would replay the access on resuming, so every stop waits for this hook.
bool Cpu::admit(uint32_t address, uint32_t size) {
    if (size == 0 || !in_flash(address, size)) fail("jump outside flash");
    check_fpu();
    if (halted_) return false;
    const Block &block = meter_.block_at(address, size);
    if (!meter_.inside_it_block() &&
        (meter_.at.cycles >= until_ || (observer && observer->stops_before(block)))) {
        stop_ = Stop::Paused;
        resume_at_ = address;
        return false;
    }
    if (observer) observer->on_block(block);
    pc_ = address;
    site_ = 0;
    if (!block.priceable) fail("an instruction that the Cortex-M4 lacks");
    return true;
}

inline void Cpu::enter(uint32_t address, uint32_t size) {
    Block *block = meter_.known_block(address, size);
    if (!block || meter_.at.cycles >= until_ || observer || !fpu_enabled() || !block->priceable)
        [[unlikely]] {
        if (!admit(address, size)) {
            uc_emu_stop(engine_);
            return;
        }
        block = &meter_.block_at(address, size);
    }
    if (meter_.at.block && meter_.at.block->computes_sp) [[unlikely]]
        unused_stack_ = std::min(unused_stack_, get(SP) - RAM_BASE);
    meter_.enter(*block);
    pc_ = address;
    site_ = 0;
}

// Unicorn runs FPU code whatever CPACR says. A block is judged once it has run, as it may enable the FPU.
void Cpu::check_fpu() {
    if (meter_.at.block && meter_.at.block->fpu && !fpu_enabled())
        fail("FPU instruction before CPACR enables the FPU");
}

uint32_t Cpu::pc() {
    if (!site_ || detailed_) return pc_;
    Site &known = sites_[site_ / 8 % sites_.size()];
    if (known.host != site_ || !meter_.at.block->holds(known.guest)) [[unlikely]]
        known = {site_, shortcut::guest_address(inner_cpu_, site_)};
    site_ = 0;
    return pc_ = known.guest;
}

void Cpu::account_fully(uint32_t address, int size) {
    if (!meter_.access(pc(), address, size))
        fail(fmt::format("unaligned multi-word or FPU access to {:#010x}", address));
    if (address - RAM_BASE < unused_stack_ && (meter_.instruction_at(pc_).address_regs & 1 << SP))
        unused_stack_ = address - RAM_BASE;
    if (detailed_ && observer) observer->on_access(pc_, address, size);
}

uint64_t Cpu::cycles() {
    return running_ && exact_ ? meter_.cycles_through(pc()) : meter_.at.cycles;
}

void Cpu::report_details() {
    if (inner_cpu_ && !detailed_) Hooks::add(*this, UC_HOOK_CODE, Hooks::instruction);
    detailed_ = true;
}

void Cpu::set_trap(uint32_t address, std::function<void()> action) {
    clear_trap();
    trap_ = std::move(action);
    trap_address_ = address;
    check(uc_hook_add(engine_, &trap_hook_, UC_HOOK_CODE, reinterpret_cast<void *>(Hooks::trap), this,
                      uint64_t{address}, uint64_t{address}));
    code_changed(address, 2);
}

void Cpu::clear_trap() {
    if (!trap_hook_) return;
    check(uc_hook_del(engine_, std::exchange(trap_hook_, 0)));
    code_changed(trap_address_, 2);
}

void Cpu::halt() {
    halted_ = true;
    until_ = 0;
    stop_ = Stop::Halted;
}

void Cpu::fail(const std::string &why) {
    if (!halted_) failure_ = why + ", in " + where();
    halt();
}

std::string Cpu::where() {
    return image_.describe(pc());
}

void Cpu::update_counter() {
    const uint64_t now = cycles();
    if (meter_.at.counting) counter_.value += uint32_t(now - counter_.since);
    counter_.since = now;
}

uint32_t Cpu::read(uint32_t address, unsigned size) try {
    switch (address) {
    case DWT_CYCCNT: update_counter(); return counter_.value;
    case DWT_CTRL: return counter_.control;
    case DEMCR: return counter_.demcr;
    case CPACR: return cpacr_;
    default: return halted_ ? 0 : bus_.read(address, size);
    }
} catch (const std::exception &error) {
    fail(error.what());
    return 0;
}

void Cpu::write(uint32_t address, unsigned size, uint32_t value) try {
    if (halted_) return;
    if (address == MARK) {
        if (observer) observer->on_mark(value);
    } else if (address == CPACR) {
        cpacr_ = value;
    } else if (address == DWT_CYCCNT || address == DWT_CTRL || address == DEMCR) {
        update_counter();
        (address == DWT_CYCCNT ? counter_.value
         : address == DEMCR    ? counter_.demcr
                               : counter_.control) = value;
        const bool was_counting = meter_.at.counting;
        meter_.at.counting = (counter_.demcr >> 24 & 1) && (counter_.control & 1);
        counter_.meddling += was_counting && (address == DWT_CYCCNT || !meter_.at.counting);
    } else {
        bus_.write(address, size, value);
    }
} catch (const std::exception &error) {
    fail(error.what());
}

uint32_t Cpu::get(int index) const {
    uint32_t value = 0;
    uc_reg_read(engine_, unicorn_register(index), &value);
    return value;
}

void Cpu::set(int index, uint32_t value) {
    if (index == PC) value |= 1; // Thumb state
    uc_reg_write(engine_, unicorn_register(index), &value);
}

bool Cpu::interrupts_masked() const {
    uint32_t primask = 0;
    uc_reg_read(engine_, UC_ARM_REG_PRIMASK, &primask);
    return primask & 1;
}

uint8_t *Cpu::memory(uint32_t address, uint64_t size) const {
    if (in_flash(address, size)) return flash_ + address;
    return in_ram(address, size) ? ram_ + (address - RAM_BASE) : nullptr;
}

void Cpu::code_changed(uint32_t address, uint32_t size) {
    uc_ctl_remove_cache(engine_, uint64_t{address}, uint64_t{address} + size);
    meter_.forget(address);
}

Cpu::Snapshot Cpu::save() const {
    uc_context *context = nullptr;
    check(uc_context_alloc(engine_, &context));
    Snapshot snapshot{{context, uc_context_free}, meter_.at, counter_, cpacr_};
    check(uc_context_save(engine_, context));
    return snapshot;
}

void Cpu::restore(const Snapshot &snapshot) {
    check(uc_context_restore(engine_, snapshot.context.get()));
    meter_.at = snapshot.position;
    counter_ = snapshot.counter;
    cpacr_ = snapshot.cpacr;
    halted_ = false;
    site_ = 0;
}

} // namespace emu
