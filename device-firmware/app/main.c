#include "app/commands.h"
#include "app/engine_backend.h"
#include "app/token.h"
#include "board/board.h"
#include "protocol/transport.h"

int main(void) {
    board_start();
    token_start(engine_backend());
    const board_usb_identity identity = {.vendor = RAINBOW_USB_VENDOR,
                                         .product = RAINBOW_USB_PRODUCT,
                                         .release = RAINBOW_USB_RELEASE,
                                         .manufacturer = RB_USB_MANUFACTURER_NAME,
                                         .product_name = RB_USB_PRODUCT_NAME,
                                         .serial = commands_serial(),
                                         .interface_name = RB_USB_INTERFACE_NAME};
    board_connect(&identity);
    for (;;)
        if (!token_step()) board_sleep();
}
