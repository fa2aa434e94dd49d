#pragma once

#include "chip/peripheral.hpp"

#include <array>

namespace emu {

// The AES-128, AES-256 and SHA-256 engine. How its wide registers share storage is unconfirmed, so whatever
// one algorithm loads or computes spoils the other's registers, and using a spoilt register stops the run.
class Crypto final : public Peripheral {
public:
    Crypto();
    uint32_t read(Chip &chip, uint32_t offset) override;
    void write(Chip &chip, uint32_t offset, uint32_t value) override;

private:
    enum Name { DATA0, DATA1, KEY, DDATA0, DDATA1, DDATA2, DDATA3, QDATA1, NAMES };
    struct Wide {
        std::array<uint32_t, 16> words{};
        bool loaded = false;
    };

    uint32_t &next_word(uint32_t offset, bool writing);
    void spoil_others(Name name);
    uint32_t *operand(Name name);
    void move(Name from, Name to);
    void require_idle(Chip &chip) const;
    void run_sequence(Chip &chip, uint32_t end);
    void execute(uint8_t opcode);

    std::array<Wide, NAMES> wide_;
    uint32_t transfer_offset_ = 0, transferred_ = 0; // the wide register in mid-transfer
    uint32_t key_words_ = 0;
    bool transfer_writes_ = false, adder_selected_ = false;
    uint32_t running_ = 0; // STATUS until `done_at_`
    uint64_t done_at_ = 0; // in core cycles
    bool awaited_ = true;  // whether STATUS has shown the last AES or SHA finished
};

} // namespace emu
