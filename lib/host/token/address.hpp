// Where a token is: usb, usb:SERIAL, serial:DEVICE or emu:STATE-FILE.
#pragma once

#include <optional>
#include <string>

namespace rainbow::token {

struct Address {
    enum class Way { usb, serial, emulator };

    Way way = Way::usb;
    // A serial number (empty for any token), a device or a state file.
    std::string place;

    static Address parse(std::string_view text);
    std::string text() const;
    bool is_any_usb() const { return way == Way::usb && place.empty(); }
};

// In upper case, if the text is a token's serial number in either case.
std::optional<std::string> parse_serial_number(std::string_view text);

} // namespace rainbow::token
