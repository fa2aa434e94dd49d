/* The one order of `version` claims, for the host and the device. */
#ifndef RB_ENVELOPE_VERSION_H
#define RB_ENVELOPE_VERSION_H

#include "rainbow/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rb_version_order {
    RB_VERSION_OLDER = -1,
    RB_VERSION_SAME = 0,
    RB_VERSION_NEWER = 1,
    /* The rest say why there is no order. */
    RB_VERSION_INVALID,
    RB_VERSION_UNKNOWN_SUFFIX,  /* 1.0-1 against 1.0, on which Debian and SemVer disagree */
    RB_VERSION_TWO_CONVENTIONS, /* 1.0-r1 against 1.0+1 */
    RB_VERSION_TWO_COMMITS,     /* 1.0-3-gabc1234 against 1.0-3-gdef5678 */
} rb_version_order;

/* An optional "v", dotted numbers of any length, and optional suffixes after "-" or "~" and after "+". */
bool rb_version_valid(rb_bytes text);
/* What `a` is beside `b`. */
RB_CHECKED rb_version_order rb_version_compare(rb_bytes a, rb_bytes b);

#ifdef __cplusplus
}
#endif
#endif
