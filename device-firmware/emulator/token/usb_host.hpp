#pragma once

#include "chip/chip.hpp"

namespace emu {

using Bytes = std::vector<uint8_t>;

namespace usb {
enum Request : uint8_t {
    CLEAR_FEATURE = 1,
    SET_ADDRESS = 5,
    GET_DESCRIPTOR = 6,
    GET_CONFIGURATION = 8,
    SET_CONFIGURATION = 9,
    GET_INTERFACE = 10,
    SET_INTERFACE = 11
};
enum DescriptorType : uint8_t { DEVICE = 1, CONFIGURATION = 2, STRING = 3, INTERFACE = 4, ENDPOINT = 5 };
enum RequestType : uint8_t {
    TO_DEVICE = 0,
    TO_INTERFACE = 1,
    TO_ENDPOINT = 2,
    FROM_DEVICE = 0x80,
    FROM_INTERFACE = 0x81
};
} // namespace usb

struct SetupPacket {
    uint8_t type, request;
    uint16_t value, index, length;

    bool to_host() const { return type & 0x80; }
};
static_assert(sizeof(SetupPacket) == 8);

// What enumeration learns.
struct DeviceInfo {
    struct Endpoint {
        uint8_t address, type;
        uint16_t packet_bytes;
    };

    Bytes device, configuration; // the descriptors
    uint16_t vendor_id = 0, product_id = 0;
    std::string manufacturer, product, serial, interface_name;
    std::array<uint8_t, 3> interface_class{}; // class, subclass, protocol
    std::vector<Endpoint> endpoints;

    const Endpoint *endpoint(unsigned address) const;
    uint8_t bulk_address(bool in) const;
};

// The chip reset itself or lost power while the host was waiting for it.
struct Detached {
    Chip::Event cause;
};

// A host controller with one full-speed device. It is a plain value, so a copy is a snapshot. The calls that
// wait run the chip meanwhile, skipping its sleep; they throw Detached or a Violation.
class UsbHost {
public:
    using Handshake = UsbCore::Handshake;

    explicit UsbHost(Chip &chip) : chip_(&chip) {}

    // Waits for the firmware to connect, then does what `reset` does.
    void attach();
    // Resets the bus, then addresses, reads and configures the device.
    void reset();
    // Waits for the whole transfer. Returns any IN data, or nothing if the device stalled.
    std::optional<Bytes> control(const SetupPacket &setup, std::span<const uint8_t> data = {});

    // One bulk transaction each, without waiting.
    Handshake send(unsigned endpoint, std::span<const uint8_t> packet);
    Handshake receive(unsigned endpoint, Bytes &packet);

    // Runs the chip for a short while, but not past `deadline`.
    void advance(Time deadline);
    const DeviceInfo &device() const { return device_; }

private:
    template <class Transaction>
    bool retry(const char *stage, Time limit, Transaction transaction);
    bool read_stage(Bytes &data, size_t length);
    bool write_stage(std::span<const uint8_t> data);
    void note_success(const SetupPacket &setup);
    void pause(Time duration);
    Bytes insist(const SetupPacket &setup, const char *what);
    Bytes descriptor(uint8_t type, uint8_t index, uint16_t length);
    std::string string(uint8_t index);
    void read_configuration();

    Chip *chip_;
    DeviceInfo device_;
    unsigned address_ = 0;
    uint16_t in_toggles_ = 0, out_toggles_ = 0; // a bit for each endpoint whose next packet is DATA1
};

} // namespace emu
