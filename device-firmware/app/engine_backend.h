/* The m4 back end, with the chip's engine in place of software AES and SHA-256. */
#ifndef APP_ENGINE_BACKEND_H
#define APP_ENGINE_BACKEND_H

#include "rainbow/core.h"

/* Also starts the engine's clock. */
const rb_backend *engine_backend(void);

#endif
