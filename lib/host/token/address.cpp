#include "token/address.hpp"

#include "protocol/messages.h"
#include "rainbow/bytes.hpp"
#include "rainbow/error.hpp"

namespace rainbow::token {

Address Address::parse(std::string_view text) {
    if (text == "usb") return {};
    const size_t colon = text.find(':');
    const std::string_view way = text.substr(0, colon);
    const std::string place(colon == std::string_view::npos ? "" : text.substr(colon + 1));
    if (way == "serial" && !place.empty()) return {Way::serial, place};
    if (way == "emu" && !place.empty()) return {Way::emulator, place};
    if (way == "usb" && !place.empty()) {
        if (const auto serial = parse_serial_number(place)) return {Way::usb, *serial};
        throw Error(Origin::input,
                    "what follows usb: is not a token's serial number, which has 16 hex digits",
                    "`rainbow token list` shows the tokens that are plugged in");
    }
    // The word "token" invites a PIN or a credential, so the text is not repeated.
    throw Error(Origin::input, "does not name a token",
                "use usb, usb:SERIAL, serial:DEVICE or emu:STATE-FILE");
}

std::string Address::text() const {
    if (way == Way::usb) return place.empty() ? "usb" : "usb:" + place;
    return (way == Way::serial ? "serial:" : "emu:") + place;
}

std::optional<std::string> parse_serial_number(std::string_view text) {
    if (text.size() != RB_SERIAL_SIZE || !from_hex(text)) return std::nullopt;
    std::string serial(text);
    for (char &digit : serial)
        if (digit >= 'a') digit = static_cast<char>(digit - 'a' + 'A');
    return serial;
}

} // namespace rainbow::token
