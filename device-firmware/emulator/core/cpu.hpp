#pragma once

#include "core/image.hpp"
#include "core/meter.hpp"

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>

struct uc_struct;
struct uc_context;

namespace emu {

// Everything addressable that is not plain memory. Either call may throw a Violation.
class Bus {
public:
    virtual uint32_t read(uint32_t address, unsigned size) = 0;
    virtual void write(uint32_t address, unsigned size, uint32_t value) = 0;

protected:
    ~Bus() = default;
};

// Follows execution. Instructions and accesses are reported only after Cpu::report_details.
class Observer {
public:
    virtual ~Observer() = default;
    // Asked before each block outside an IT block: true ends Cpu::run there.
    virtual bool stops_before(const Block &) { return false; }
    virtual void on_block(const Block &) {}
    virtual void on_instruction(uint32_t /*address*/) {}
    virtual void on_access(uint32_t /*instruction*/, uint32_t /*address*/, int /*size*/) {}
    virtual void on_mark(uint32_t /*value*/) {}
};

// The Cortex-M4F: Unicorn, the meter, and the few system registers that the two depend on.
class Cpu {
public:
    enum class Stop { Paused, Sleeping, Breakpoint, Halted };
    enum Register { R0 = 0, R1 = 1, SP = 13, LR = 14, PC = 15, S0 = 16, REGISTERS = 48 };

    struct Counter {
        uint32_t demcr = 0, control = 0, value = 0;
        uint64_t since = 0;    // the cycle at which `value` was right
        uint64_t meddling = 0; // times that the guest set or stopped it while it ran
    };
    struct Snapshot {
        std::shared_ptr<uc_context> context;
        Meter::Position position;
        Counter counter;
        uint32_t cpacr;
    };

    // Without `exact`, data addresses are neither priced nor checked.
    // The caller maps `flash` itself, since parts of it may have to go through the bus.
    Cpu(const Image &image, uint8_t *flash, uint8_t *ram, Bus &bus, bool exact);
    ~Cpu();
    Cpu(const Cpu &) = delete;
    Cpu &operator=(const Cpu &) = delete;

    void map_flash(uint32_t address, uint32_t size, uint8_t *bytes);
    void map_bus(uint32_t address, uint32_t size);

    // Runs until the first block boundary at or after the given cycle. Throws a Violation.
    Stop run(uint64_t until);
    // From inside a bus access: ends `run` at the next block.
    void yield() { until_ = 0; }
    // From inside a bus access: ends `run`, and lets no further access reach the bus.
    void halt();
    // From inside a bus read whose result stays the same for this many cycles: if the core is in a loop that
    // does nothing but poll it, skips the turns that would see no change. The counts come out the same.
    void unchanged_for(uint64_t cycles) { meter_.skip_polling(cycles); }
    void stall(uint64_t cycles) { meter_.at.cycles += cycles; }

    uint64_t cycles();
    uint32_t get(int index) const;
    void set(int index, uint32_t value);
    bool interrupts_masked() const;
    // Null unless all of the range is flash or RAM.
    uint8_t *memory(uint32_t address, uint64_t size) const;
    void code_changed(uint32_t address, uint32_t size);
    std::string where();
    // Calls `action` just before each execution of one instruction. Neither may be called while running.
    void set_trap(uint32_t address, std::function<void()> action);
    void clear_trap();
    // Slows the core severalfold. Needs exact timing, and must come before the first `run`.
    void report_details();

    Snapshot save() const;
    void restore(const Snapshot &snapshot);

    // How far the stack pointer has ever been below its first value. Needs exact timing.
    uint32_t stack_depth() const { return stack_room_ - unused_stack_; }
    bool exact() const { return exact_; }
    Meter &meter() { return meter_; }
    const Counter &counter() const { return counter_; }

    // For core/shortcut.cpp. False leaves the access to Unicorn.
    template <class T>
    bool load(uint32_t address, T &value, uintptr_t site);
    template <class T>
    bool store(uint32_t address, T value, uintptr_t site);

    Observer *observer = nullptr;

private:
    struct Hooks;
    struct Window {
        Cpu *cpu;
        uint32_t base;
    };
    struct Site {
        uintptr_t host;
        uint32_t guest;
    };

    void enter(uint32_t address, uint32_t size);
    bool admit(uint32_t address, uint32_t size);
    void fail(const std::string &why);
    bool fpu_enabled() const { return (cpacr_ >> 20 & 5) == 5; }
    void check_fpu();
    uint32_t pc();
    void account(uint32_t address, int size);
    void account_fully(uint32_t address, int size);
    bool plain_flash(uint32_t address, size_t size) const;
    bool whole_register(uint32_t address, size_t size) const;
    uint32_t read(uint32_t address, unsigned size);
    void write(uint32_t address, unsigned size, uint32_t value);
    void update_counter();

    const Image &image_;
    uint8_t *flash_, *ram_;
    Bus &bus_;
    const bool exact_;
    uc_struct *engine_ = nullptr;
    void *inner_cpu_ = nullptr; // set if the shortcut works
    std::deque<Window> windows_;
    Meter meter_;
    Counter counter_;
    uint32_t cpacr_ = 0;
    uint32_t stack_room_ = 0,
             unused_stack_ = 0; // the RAM below the initial stack pointer, and below its lowest
    uint64_t until_ = 0;
    bool running_ = false, halted_ = false, detailed_ = false;
    std::optional<Stop> stop_;
    std::string failure_;

    // Unicorn's own program counter is stale inside memory callbacks. `site_`, unless 0, is newer than `pc_`.
    uint32_t pc_ = 0, resume_at_ = 0;
    uintptr_t site_ = 0;
    std::array<Site, 4096> sites_{};
    std::array<bool, FLASH_BYTES / FLASH_PAGE_BYTES> plain_pages_{};
    std::array<bool, 4096> bus_megabytes_{};

    size_t trap_hook_ = 0;
    uint32_t trap_address_ = 0;
    std::function<void()> trap_;
};

} // namespace emu
