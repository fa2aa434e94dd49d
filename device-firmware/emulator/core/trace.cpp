#include "core/trace.hpp"

namespace emu {

// Each step is a bijection of the digest, so one changed address always shows.
void Trace::absorb(char kind, uint32_t address) {
    const uint64_t mixed = (result_.digest ^ (uint64_t(kind) << 32 | address)) * 0x9E3779B97F4A7C15;
    result_.digest = mixed ^ mixed >> 29;
    if (log_) fprintf(log_, "%c %08x\n", kind, address);
}

void Trace::on_block(const Block &block) {
    if (!recording_) return;
    absorb('b', block.address);
    result_.instructions += block.instructions.size();
}

void Trace::on_instruction(uint32_t address) {
    if (!recording_) return;
    const Instruction &instruction = cpu_.meter().instruction_at(address);
    if (instruction.cycles > 1 && !instruction.single()) absorb('i', address);
    for (int index = 0; instruction.divides && index < Cpu::PC; index++)
        if (instruction.sources >> index & 1) absorb('v', cpu_.get(index));
}

void Trace::on_access(uint32_t instruction, uint32_t address, int) {
    if (!recording_) return;
    absorb('i', instruction);
    absorb('d', address);
    result_.accesses++;
}

void Trace::on_mark(uint32_t value) {
    if (value == BEGIN) {
        result_ = {};
        open_ = true;
    } else if (value == END && open_) {
        open_ = false;
        if (log_) fputs("end\n", log_);
        report_(result_);
    }
    recording_ = open_ && value != PAUSE;
}

} // namespace emu
