#pragma once

#include "chip/peripheral.hpp"

#include <deque>

namespace emu {

// USART4, wired to the kit's virtual COM port. Bytes take their time on the wire, and the receiver overflows.
class Usart final : public Peripheral {
public:
    Usart();
    uint32_t read(Chip &chip, uint32_t offset) override;
    void write(Chip &chip, uint32_t offset, uint32_t value) override;

    void update(Chip &chip);
    // When the next byte finishes arriving or leaving.
    Time next_event() const { return std::min(arrives_, leaves_); }
    bool receiver_interrupting() const;
    bool transmitter_interrupting() const;

private:
    void command(uint32_t value);
    void check_line(Chip &chip) const;
    uint32_t status() const;
    uint32_t flags() const;

    std::deque<uint8_t> received_, sending_;
    Time arrives_ = NEVER, leaves_ = NEVER;
    uint64_t last_poll_ = 0;
};

} // namespace emu
