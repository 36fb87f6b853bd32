/* Character references, such as &amp; and &#47;. */
#pragma once

#include "base/arena.h"

/* An attribute's UTF-8 value with its references replaced, and U+FFFD for each NUL. */
char *html_unescape(struct arena *arena, struct bytes value);
