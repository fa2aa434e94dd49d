pkg_check_modules(libusb REQUIRED IMPORTED_TARGET libusb-1.0)

add_library(rainbow_token STATIC
    address.cpp
    audit_log.cpp
    client.cpp
    connect.cpp
    doctor.cpp
    emulator.cpp
    failure.cpp
    handle.cpp
    handshake.cpp
    known_tokens.cpp
    link.cpp
    serial.cpp
    token_signer.cpp
    transport.cpp
    usb.cpp)
target_link_libraries(rainbow_token PUBLIC rainbow_host rainbow_protocol PRIVATE OpenSSL::Crypto PkgConfig::libusb)

# udev compares the ids as four lower-case hex digits.
foreach(id IN ITEMS VENDOR PRODUCT)
    math(EXPR padded "0x10000 + ${RAINBOW_USB_${id}}" OUTPUT_FORMAT HEXADECIMAL)
    string(SUBSTRING ${padded} 3 4 UDEV_${id})
endforeach()
configure_file(70-rainbow-token.rules.in ${CMAKE_BINARY_DIR}/70-rainbow-token.rules @ONLY)
file(STRINGS ${CMAKE_BINARY_DIR}/70-rainbow-token.rules udev_rule REGEX "^SUBSYSTEM")
string(REPLACE "\"" "\\\"" udev_rule "${udev_rule}")
set_source_files_properties(usb.cpp PROPERTIES COMPILE_DEFINITIONS "RAINBOW_UDEV_RULE=\"${udev_rule}\"")
