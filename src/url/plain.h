/* Recognises the parts of a URL that the standard leaves as they are written, which most are.
 * Whatever is in doubt is not plain, and goes to ada. */
#pragma once

#include "base/bytes.h"

/* Of a path, a query or both: nothing is to be escaped, and no dot segment follows a slash. */
bool plain_path(struct bytes text);

/* The size of the domain name that starts the text, if that is plain and only a path follows.
 * Otherwise 0. */
size_t plain_domain_size(struct bytes text);
