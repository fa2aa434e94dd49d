#include "m4/device/bench.h"

const rb_backend *bench_backend(void) {
    return rb_backend_find("m4");
}
