/* How a host finds the token. The ids are the CMake options RAINBOW_USB_VENDOR and RAINBOW_USB_PRODUCT, which
 * the rainbow_protocol target defines as macros. Other devices share them, so check the interface's name. */
#ifndef RB_PROTOCOL_TRANSPORT_H
#define RB_PROTOCOL_TRANSPORT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RB_USB_MANUFACTURER_NAME "rainbow"
#define RB_USB_PRODUCT_NAME "rainbow token"
#define RB_USB_INTERFACE_NAME "rainbow token frames"

enum {
    RB_USB_INTERFACE = 0,
    RB_USB_INTERFACE_CLASS = 0xFF,
    RB_USB_ENDPOINT_OUT = 0x01,
    RB_USB_ENDPOINT_IN = 0x81,
    /* The token ends each frame with a short or empty packet. The host need not. */
    RB_USB_PACKET = 64,
    /* 8 data bits, no parity, one stop bit, no flow control. */
    RB_SERIAL_BAUD = 115200,
};

#ifdef __cplusplus
}
#endif
#endif
