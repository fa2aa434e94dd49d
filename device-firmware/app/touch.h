/* The button press that a key may demand for each signature. */
#ifndef APP_TOUCH_H
#define APP_TOUCH_H

#include "protocol/messages.h"

/* Blinks until the button has been released and then pressed. */
RB_CHECKED rb_token_status touch_await(void);
/* Whether that has happened since touch_forget. */
bool touch_was_given(void);
void touch_forget(void);

#endif
