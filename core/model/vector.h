/* For the inner loops, which are plain C that the compiler turns into vector instructions. */
#pragma once

#include "core/vectorized.h"

#include <stddef.h>

/* Rows are padded to a multiple of the widest vector, so that no loop has a scalar tail. */
#define PADDED(count, type) (((count) + 64 / sizeof(type) - 1) & ~(64 / sizeof(type) - 1))
