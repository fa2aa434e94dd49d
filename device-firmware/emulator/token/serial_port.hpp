#pragma once

#include "chip/world.hpp"
#include "token/wiretap.hpp"

namespace emu {

// The kit's virtual COM port: a pseudo-terminal, and a symbolic link to it.
class SerialPort {
public:
    explicit SerialPort(std::string link);
    ~SerialPort();
    SerialPort(const SerialPort &) = delete;
    SerialPort &operator=(const SerialPort &) = delete;

    // The descriptor to wait on, or -1 while the chip has enough to read.
    int awaited(const World &world) const;
    void exchange(World &world, Wiretap &in, Wiretap &out);

private:
    std::string link_;
    Descriptor master_, terminal_; // holding the terminal open spares the master a hang-up between clients
};

} // namespace emu
