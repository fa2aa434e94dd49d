#include "chip/chip.hpp"

#include <fmt/core.h>

#include <cmath>

namespace emu {
namespace {

enum : uint32_t {
    CTRL = 0x00,
    FRAME = 0x04,
    CMD = 0x0C,
    STATUS = 0x10,
    CLKDIV = 0x14,
    RXDATAX = 0x18,
    RXDATA = 0x1C,
    TXDATA = 0x34,
    IF = 0x40,
    IFC = 0x48,
    IEN = 0x4C,
    ROUTEPEN = 0x74,
    ROUTELOC0 = 0x78,
};
enum : uint32_t {
    RXEN = bit(0),
    RXDIS = bit(1),
    TXEN = bit(2),
    TXDIS = bit(3),
    CLEARTX = bit(10),
    CLEARRX = bit(11)
};
enum : uint32_t {
    RXENS = bit(0),
    TXENS = bit(1),
    TXC = bit(5),
    TXBL = bit(6),
    RXDATAV = bit(7),
    RXFULL = bit(8),
    TXIDLE = bit(13)
};
enum : uint32_t { IF_TXC = bit(0), IF_TXBL = bit(1), IF_RXDATAV = bit(2), IF_RXOF = bit(4), IF_TX = 0x20C3 };

constexpr double BAUD = 115200;
constexpr Time BYTE_TIME = Time(10 * SECOND / BAUD);
constexpr size_t DEPTH = 3; // two in the buffer and one in the shift register
constexpr Gpio::Pin TX_PIN{'H', 4}, RX_PIN{'H', 5}, PORT_ENABLE_PIN{'E', 1};

const Layout LAYOUT("USART4", {
                                  {CTRL, "CTRL", 0, 0x60},
                                  {FRAME, "FRAME", 0x1005, 0x330F},
                                  {CMD, "CMD", 0, 0xEAF},
                                  {STATUS, "STATUS", 0, READ_ONLY},
                                  {CLKDIV, "CLKDIV", 0, 0x7FFFF8},
                                  {RXDATAX, "RXDATAX", 0, READ_ONLY},
                                  {RXDATA, "RXDATA", 0, READ_ONLY},
                                  {TXDATA, "TXDATA", 0, 0xFF},
                                  {IF, "IF", 0, READ_ONLY},
                                  {IFC, "IFC", 0, ANY},
                                  {IEN, "IEN", 0, 0x1FFFF},
                                  {ROUTEPEN, "ROUTEPEN", 0, 0x3},
                                  {ROUTELOC0, "ROUTELOC0", 0, 0x707},
                              });

} // namespace

Usart::Usart() : Peripheral(LAYOUT) {}

void Usart::check_line(Chip &chip) const {
    constexpr double OVERSAMPLING[] = {16, 8, 6, 4};
    const double baud =
        chip.cmu.peripheral_hertz() / (OVERSAMPLING[field(at(CTRL), 6, 5)] * (1 + at(CLKDIV) / 256.0));
    if (std::abs(baud / BAUD - 1) > 0.02)
        throw Violation(
            fmt::format("USART4.CLKDIV gives {:.0f} baud, but the kit's port runs at 115200", baud));
    require(at(FRAME) == 0x1005, "USART4.FRAME must be 8 bits, no parity, 1 stop bit");
    require(at(ROUTEPEN) == 0x3 && at(ROUTELOC0) == 0x404, "USART4 must route RX and TX to location 4");
    require(chip.gpio.drives(TX_PIN, true) && chip.gpio.is_input(RX_PIN),
            "USART4 needs PH4 as a high output and PH5 as an input");
    require(chip.gpio.drives(PORT_ENABLE_PIN, true), "PE1 must be high to connect the virtual COM port");
}

void Usart::update(Chip &chip) {
    auto &wire = chip.world.serial_to_chip;
    if (wire.empty() && sending_.empty()) return;
    const Time now = chip.now();
    if (!wire.empty() && arrives_ == NEVER) arrives_ = now + BYTE_TIME;
    while (arrives_ <= now) {
        if (at(STATUS) & RXENS) {
            check_line(chip);
            if (received_.size() < DEPTH)
                received_.push_back(wire.front());
            else
                at(IF) |= IF_RXOF;
        }
        wire.pop_front();
        arrives_ = wire.empty() ? NEVER : arrives_ + BYTE_TIME;
    }
    while (leaves_ <= now) {
        chip.world.serial_from_chip.push_back(sending_.front());
        sending_.pop_front();
        leaves_ = sending_.empty() ? NEVER : leaves_ + BYTE_TIME;
        if (sending_.empty()) at(STATUS) |= TXC, at(IF) |= IF_TXC;
    }
}

uint32_t Usart::status() const {
    return at(STATUS) | (sending_.size() <= 1 ? TXBL : 0u) | (sending_.empty() ? TXIDLE : 0u) |
           (received_.empty() ? 0u : RXDATAV) | (received_.size() >= 2 ? RXFULL : 0u);
}

uint32_t Usart::flags() const {
    return at(IF) | (sending_.size() <= 1 ? IF_TXBL : 0u) | (received_.empty() ? 0u : IF_RXDATAV);
}

bool Usart::receiver_interrupting() const {
    return flags() & at(IEN) & ~IF_TX;
}

bool Usart::transmitter_interrupting() const {
    return flags() & at(IEN) & IF_TX;
}

uint32_t Usart::read(Chip &chip, uint32_t offset) {
    // Spares the host a tight loop's thousands of polls for each byte that leaves.
    constexpr uint64_t TIGHT_LOOP_CYCLES = 300;
    if (offset == STATUS && sending_.size() > 1) {
        if (chip.clock() - last_poll_ < TIGHT_LOOP_CYCLES && received_.empty())
            chip.stall_until(next_event());
        last_poll_ = chip.clock();
    }
    update(chip);
    if (offset == STATUS) return status();
    if (offset == IF) return flags();
    if (offset != RXDATA && offset != RXDATAX) return at(offset);
    require(!received_.empty(), "nothing was received: check STATUS.RXDATAV first");
    const uint8_t byte = received_.front();
    received_.pop_front();
    return byte;
}

void Usart::write(Chip &chip, uint32_t offset, uint32_t value) {
    update(chip);
    switch (offset) {
    case CMD: return command(value);
    case IFC: at(IF) &= ~value; return;
    case TXDATA:
        require(at(STATUS) & TXENS, "the transmitter is off: give CMD.TXEN first");
        require(sending_.size() < DEPTH, "the buffer is full: wait for STATUS.TXBL first");
        check_line(chip);
        if (sending_.empty()) leaves_ = chip.now() + BYTE_TIME;
        sending_.push_back(uint8_t(value));
        at(STATUS) &= ~TXC;
        return;
    default: at(offset) = value;
    }
}

void Usart::command(uint32_t value) {
    at(STATUS) |= (value & RXEN ? RXENS : 0u) | (value & TXEN ? TXENS : 0u);
    at(STATUS) &= ~((value & RXDIS ? RXENS : 0u) | (value & TXDIS ? TXENS : 0u));
    if (value & CLEARRX) received_.clear();
    if (value & CLEARTX) {
        sending_.clear();
        leaves_ = NEVER;
    }
}

} // namespace emu
