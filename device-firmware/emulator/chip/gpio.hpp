#pragma once

#include "chip/peripheral.hpp"

namespace emu {

// The pins, as the SLSTK3701A kit wires them.
class Gpio final : public Peripheral {
public:
    struct Pin {
        char port;
        unsigned number;
    };

    Gpio();
    uint32_t read(Chip &chip, uint32_t offset) override;
    void write(Chip &chip, uint32_t offset, uint32_t value) override;

    unsigned mode(Pin pin) const;
    bool is_input(Pin pin) const;
    bool is_output(Pin pin) const;
    bool drives(Pin pin, bool level) const { return is_output(pin) && output(pin) == level; }
    // A bit for each of PH10 to PH15 that is lit.
    unsigned leds() const;

private:
    bool output(Pin pin) const;
    bool input(Chip &chip, Pin pin) const;
};

} // namespace emu
