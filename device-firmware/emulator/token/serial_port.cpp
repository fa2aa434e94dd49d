#include "token/serial_port.hpp"

#include <fcntl.h>
#include <termios.h>

#include <algorithm>
#include <filesystem>

namespace emu {
namespace {

constexpr size_t BACKLOG_BYTES = 4096;

} // namespace

SerialPort::SerialPort(std::string link)
    : link_(std::move(link)), master_(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    char name[64];
    if (!master_ || grantpt(master_.get()) || unlockpt(master_.get()) ||
        ptsname_r(master_.get(), name, sizeof name))
        throw_errno("a pseudo-terminal for " + link_);
    terminal_ = Descriptor(open(name, O_RDWR | O_NOCTTY | O_CLOEXEC));
    termios settings{};
    if (!terminal_ || tcgetattr(terminal_.get(), &settings)) throw_errno(name);
    cfmakeraw(&settings);
    cfsetspeed(&settings, B115200);
    if (tcsetattr(terminal_.get(), TCSANOW, &settings)) throw_errno(name);

    // Only the link of a killed emulator is replaced: it dangles, or its terminal is now ours.
    std::error_code ignored;
    const std::string old = std::filesystem::read_symlink(link_, ignored);
    if (old == name || (old.starts_with("/dev/pts/") && access(old.c_str(), F_OK))) unlink(link_.c_str());
    if (symlink(name, link_.c_str())) throw_errno(link_);
}

SerialPort::~SerialPort() {
    unlink(link_.c_str());
}

int SerialPort::awaited(const World &world) const {
    return world.serial_to_chip.size() < BACKLOG_BYTES ? master_.get() : -1;
}

void SerialPort::exchange(World &world, Wiretap &in, Wiretap &out) {
    uint8_t buffer[BACKLOG_BYTES];
    const ssize_t arrived = awaited(world) < 0 ? 0 : read(master_.get(), buffer, sizeof buffer);
    if (arrived > 0) {
        const std::span bytes(buffer, size_t(arrived));
        out.distort(bytes);
        out.record(bytes);
        world.serial_to_chip.insert(world.serial_to_chip.end(), bytes.begin(), bytes.end());
    }

    auto &sent = world.serial_from_chip;
    while (const size_t size = std::min<uint64_t>({sent.size(), sizeof buffer, in.allowance()})) {
        const std::span bytes(buffer, size);
        std::copy_n(sent.begin(), size, buffer);
        sent.erase(sent.begin(), sent.begin() + ptrdiff_t(size));
        in.distort(bytes);
        in.record(bytes);
        // The line has no flow control, so what nobody reads is lost.
        if (write(master_.get(), buffer, size) < 0 && errno != EAGAIN) throw_errno(link_);
    }
}

} // namespace emu
