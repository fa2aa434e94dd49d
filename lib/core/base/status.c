#include "rainbow/core.h"

const char *rb_status_text(rb_status status) {
    switch (status) {
    case RB_OK: return "success";
    case RB_REJECTED: return "rejected";
    case RB_BAD_LENGTH: return "wrong length";
    case RB_MALFORMED: return "malformed input";
    case RB_UNSUPPORTED: return "not supported";
    case RB_NO_MEMORY: return "too little working memory";
    case RB_NO_RANDOM: return "the random source failed";
    case RB_CANCELLED: return "cancelled";
    case RB_READ_FAILED: return "a read failed";
    case RB_UNUSABLE_KEY: return "the key is unusable";
    }
    return "unknown status";
}
