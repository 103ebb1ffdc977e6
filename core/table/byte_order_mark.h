/* The mark that Windows programs put before text. */
#pragma once

#include "core/error.h"

#include <stddef.h>

/* Text that is marked as UTF-16 becomes UTF-8. `text` is allocated and has a NUL at `size`. */
bool byte_order_mark_remove(char **text, size_t *size, struct error *error);
