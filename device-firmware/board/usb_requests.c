/* The descriptors, and the standard requests of USB 2.0 chapter 9. Every other request is stalled. */
#include "board/usb_core.h"

enum { TO_DEVICE = 0, TO_INTERFACE = 1, TO_ENDPOINT = 2, READ = 0x80 };
enum {
    GET_STATUS = 0,
    CLEAR_FEATURE = 1,
    SET_FEATURE = 3,
    SET_ADDRESS = 5,
    GET_DESCRIPTOR = 6,
    GET_CONFIGURATION = 8,
    SET_CONFIGURATION = 9,
    GET_INTERFACE = 10,
    SET_INTERFACE = 11,
};
enum { DEVICE = 1, CONFIGURATION = 2, STRING = 3, INTERFACE = 4, ENDPOINT = 5 };
enum { LANGUAGES, MANUFACTURER, PRODUCT, SERIAL, INTERFACE_NAME };
enum { ENDPOINT_HALT = 0, LONGEST_TEXT = 30 };

#define WORD(value) (uint8_t)(value), (uint8_t)((value) >> 8)
#define KEY(type, request) ((type) << 8 | (request))

static bool answer(const usb_setup *setup, const void *data, size_t size) {
    usb_answer(data, size < setup->length ? size : setup->length);
    return true;
}

static bool acknowledge(void) {
    usb_answer(NULL, 0);
    return true;
}

static bool answer_text(const usb_setup *setup, const char *text) {
    uint8_t descriptor[2 + 2 * LONGEST_TEXT] = {2, STRING};
    for (; *text && descriptor[0] < sizeof descriptor; descriptor[0] += 2)
        descriptor[descriptor[0]] = (uint8_t)*text++;
    return answer(setup, descriptor, descriptor[0]);
}

static bool get_descriptor(const usb_setup *setup, const board_usb_identity *id) {
    // clang-format off
    const uint8_t device[] = {
        18, DEVICE, WORD(0x0200), /* class in the interface */ 0, 0, 0, USB_PACKET,
        WORD(id->vendor), WORD(id->product), WORD(id->release), MANUFACTURER, PRODUCT, SERIAL, 1};
    static const uint8_t configuration[] = {
        9, CONFIGURATION, WORD(32), /* interfaces */ 1, /* value */ 1, 0, /* bus-powered */ 0x80, 100 / 2,
        9, INTERFACE, 0, 0, /* endpoints */ 2, /* vendor class */ 0xFF, 0, 0, INTERFACE_NAME,
        7, ENDPOINT, USB_BULK, /* bulk */ 2, WORD(USB_PACKET), 0,
        7, ENDPOINT, USB_BULK | USB_DIRECTION_IN, 2, WORD(USB_PACKET), 0};
    // clang-format on
    static const uint8_t languages[] = {4, STRING, WORD(0x0409)};

    switch (setup->value) {
    case KEY(DEVICE, 0): return answer(setup, device, sizeof device);
    case KEY(CONFIGURATION, 0): return answer(setup, configuration, sizeof configuration);
    case KEY(STRING, LANGUAGES): return answer(setup, languages, sizeof languages);
    case KEY(STRING, MANUFACTURER): return answer_text(setup, id->manufacturer);
    case KEY(STRING, PRODUCT): return answer_text(setup, id->product_name);
    case KEY(STRING, SERIAL): return answer_text(setup, id->serial);
    case KEY(STRING, INTERFACE_NAME): return answer_text(setup, id->interface_name);
    default: return false;
    }
}

static bool handle(const usb_setup *setup, const board_usb_identity *identity) {
    const bool in = setup->index & USB_DIRECTION_IN;
    const int endpoint = setup->index & ~USB_DIRECTION_IN;
    const bool is_bulk = usb_configured() && endpoint == USB_BULK;
    const bool is_interface = usb_configured() && setup->index == 0;
    uint8_t value[2] = {0, 0};
    if (!(setup->type & READ) && setup->length != 0) return false;

    switch (KEY(setup->type, setup->request)) {
    case KEY(READ | TO_DEVICE, GET_DESCRIPTOR): return get_descriptor(setup, identity);
    case KEY(READ | TO_DEVICE, GET_STATUS): return answer(setup, value, 2);
    case KEY(READ | TO_INTERFACE, GET_STATUS): return is_interface && answer(setup, value, 2);
    case KEY(READ | TO_INTERFACE, GET_INTERFACE): return is_interface && answer(setup, value, 1);
    case KEY(READ | TO_ENDPOINT, GET_STATUS):
        value[0] = is_bulk && usb_halted(in);
        return (is_bulk || endpoint == 0) && answer(setup, value, 2);
    case KEY(READ | TO_DEVICE, GET_CONFIGURATION):
        value[0] = usb_configured();
        return answer(setup, value, 1);
    case KEY(TO_DEVICE, SET_ADDRESS):
        if (setup->value > 127) return false;
        usb_set_address((uint8_t)setup->value); /* this core defers it until after the status stage */
        return acknowledge();
    case KEY(TO_DEVICE, SET_CONFIGURATION):
        if (setup->value > 1) return false;
        usb_configure(setup->value == 1);
        return acknowledge();
    case KEY(TO_INTERFACE, SET_INTERFACE):
        if (!is_interface || setup->value != 0) return false;
        usb_configure(true);
        return acknowledge();
    case KEY(TO_ENDPOINT, CLEAR_FEATURE):
    case KEY(TO_ENDPOINT, SET_FEATURE):
        if (!is_bulk || setup->value != ENDPOINT_HALT) return false;
        usb_halt(in, setup->request == SET_FEATURE);
        return acknowledge();
    default: return false;
    }
}

void usb_handle_request(const usb_setup *setup, const board_usb_identity *identity) {
    if (!handle(setup, identity)) usb_refuse();
}
