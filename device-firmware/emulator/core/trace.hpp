#pragma once

#include "core/cpu.hpp"

#include <cstdio>
#include <functional>

namespace emu {

// Digests all that could make the core's timing depend on a secret: the instruction addresses, the data
// addresses, and the operands of divisions. Instructions count by whole blocks, so that an IT block may skip
// single-cycle register instructions unseen, but nothing else.
class Trace : public Observer {
public:
    struct Result {
        uint64_t digest = 0, instructions = 0, accesses = 0;
    };
    enum Mark : uint32_t { END = 0, BEGIN = 1, PAUSE = 2, RESUME = 3 };

    // `log`, if not null, gets a line for each event.
    Trace(Cpu &cpu, FILE *log, std::function<void(const Result &)> report)
        : cpu_(cpu), log_(log), report_(std::move(report)) {}

    void on_block(const Block &block) override;
    void on_instruction(uint32_t address) override;
    void on_access(uint32_t instruction, uint32_t address, int size) override;
    void on_mark(uint32_t value) override;
    const Result &so_far() const { return result_; }

private:
    void absorb(char kind, uint32_t address);

    Cpu &cpu_;
    FILE *log_;
    std::function<void(const Result &)> report_;
    Result result_;
    bool open_ = false, recording_ = false;
};

} // namespace emu
