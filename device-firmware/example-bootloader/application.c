/* Something for the bootloader to start. */
#include "console.h"

int main(void) {
    console_print("application: running\n");
    console_exit(true);
}
