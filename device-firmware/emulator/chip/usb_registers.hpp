// The DWC2 core's registers, shared by the two halves of its model.
#pragma once

#include "chip/peripheral.hpp"

namespace emu::dwc2 {

enum : uint32_t {
    GOTGCTL = 0x000,
    GOTGINT = 0x004,
    GAHBCFG = 0x008,
    GUSBCFG = 0x00C,
    GRSTCTL = 0x010,
    GINTSTS = 0x014,
    GINTMSK = 0x018,
    GRXFSIZ = 0x024,
    GNPTXFSIZ = 0x028,
    GSNPSID = 0x040,
    DIEPTXF1 = 0x104,
    DCFG = 0x800,
    DCTL = 0x804,
    DSTS = 0x808,
    DIEPMSK = 0x810,
    DOEPMSK = 0x814,
    DAINT = 0x818,
    DAINTMSK = 0x81C,
    DIEPEMPMSK = 0x834,
    DIEP = 0x900,
    DOEP = 0xB00,
    PCGCCTL = 0xE00,
};

// Within an endpoint's registers.
constexpr uint32_t CTL = 0x00, INT = 0x08, TSIZ = 0x10, DMAADDR = 0x14, ENDPOINT_STRIDE = 0x20;

constexpr uint32_t GLBLINTRMSK = bit(0), DMAEN = bit(5);                                         // GAHBCFG
constexpr uint32_t FORCEHSTMODE = bit(29), FORCEDEVMODE = bit(30);                               // GUSBCFG
constexpr uint32_t CSFTRST = bit(0), RXFFLSH = bit(4), TXFFLSH = bit(5), AHBIDLE = bit(31);      // GRSTCTL
constexpr uint32_t GINNAKEFF = bit(6), GOUTNAKEFF = bit(7), USBSUSP = bit(11), USBRST = bit(12); // GINTSTS
constexpr uint32_t ENUMDONE = bit(13), IEPINT = bit(18), OEPINT = bit(19), RESETDET = bit(23);
constexpr uint32_t SFTDISCON = bit(1), GNPINNAKSTS = bit(2), GOUTNAKSTS = bit(3); // DCTL
constexpr uint32_t SGNPINNAK = bit(7), CGNPINNAK = bit(8), SGOUTNAK = bit(9), CGOUTNAK = bit(10);
constexpr uint32_t SUSPSTS = bit(0), FULL_SPEED = 3;                                      // DSTS
constexpr uint32_t USBACTEP = bit(15), DPID = bit(16), NAKSTS = bit(17), STALL = bit(21); // CTL
constexpr uint32_t CNAK = bit(26), SNAK = bit(27), SETD0PID = bit(28), SETD1PID = bit(29);
constexpr uint32_t EPDIS = bit(30), EPENA = bit(31);
constexpr uint32_t XFERCOMPL = bit(0), EPDISBLD = bit(1), SETUP = bit(3), STSPHSERCVD = bit(5); // INT
constexpr uint32_t INEPNAKEFF = bit(6), TXFEMP = bit(7), STUPPKTRCVD = bit(15);
constexpr uint32_t ONE_PACKET = bit(19), ONE_SETUP = bit(29); // TSIZ

constexpr uint32_t in_endpoint(unsigned n) {
    return DIEP + n * ENDPOINT_STRIDE;
}

constexpr uint32_t out_endpoint(unsigned n) {
    return DOEP + n * ENDPOINT_STRIDE;
}

constexpr uint32_t bytes_left(uint32_t size) {
    return field(size, 18, 0);
}

constexpr uint32_t packets_left(uint32_t size) {
    return field(size, 28, 19);
}

} // namespace emu::dwc2
