/* Known-answer tests of the engine and the arithmetic, run at every start. */
#ifndef APP_SELF_TEST_H
#define APP_SELF_TEST_H

#include "rainbow/core.h"

RB_CHECKED bool self_test(void);

#endif
