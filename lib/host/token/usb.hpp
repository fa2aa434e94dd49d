// Tokens on the USB bus, through libusb. Each call has a libusb context of its own, so threads share nothing.
#pragma once

#include "token/transport.hpp"

namespace rainbow::token {

// A device with the token's ids.
struct UsbDevice {
    std::string location; // "bus 1 device 4"
    // Empty unless the device is a token.
    std::string serial;
    // Why it could not be asked what it is. With neither this nor a serial, it is some other product.
    std::optional<Failure> failure;
};

// Sends no frame, so it disturbs no token that is in use.
std::vector<UsbDevice> scan_usb(const Patience &patience);

struct OpenedUsb {
    std::unique_ptr<Transport> transport;
    std::string serial;
};

// Takes the first of these tokens to be free. With no serial numbers, there must be exactly one token.
OpenedUsb open_usb(std::span<const std::string> serials, const Patience &patience);

Failure no_usb_token();

} // namespace rainbow::token
