/* The memory that the process really holds. */
#pragma once

#include <stddef.h>

size_t resident_bytes(void);
/* If it holds more than this, returns the allocator's free pages to the system. What one thread has
 * freed is otherwise kept for that thread alone. */
void resident_trim(size_t ceiling_bytes);
