/* One prepared secret key in the spare memory, for the schemes whose key fits there (level I). */
#ifndef APP_KEY_CACHE_H
#define APP_KEY_CACHE_H

#include "app/records.h"

/* Call once for each signature. Prepares the key when that is worth the time. */
RB_CHECKED rb_token_status cache_consider(const key_record *key);
/* Empty unless this key is the cached one. */
rb_bytes cache_find(const key_record *key);
/* False only if this key is the cached one and has changed since it was prepared. */
RB_CHECKED bool cache_is_intact(const key_record *key);
/* Wipes the cached key, and frees the spare memory of any other use. */
void cache_drop(void);

#endif
