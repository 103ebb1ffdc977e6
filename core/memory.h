/* Allocation that cannot fail. Running out of memory ends the program here, and nowhere else:
 * whatever was promised to a user is already on disk. */
#pragma once

#include "core/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Zeroed room for `count` objects. */
#define NEW(type, count) ((type *)xcalloc(count, sizeof(type)))

/* Grows `array` so that it holds `needed` elements; `capacity` is a size_t beside it. */
#define RESERVE(array, capacity, needed)                                                           \
    ((array) = xreserve(array, &(capacity), needed, sizeof *(array)))

/* Frees a pointer when its scope ends. */
#define AUTO_FREE [[gnu::cleanup(free_pointee)]]

[[gnu::returns_nonnull]] void *xmalloc(size_t size);
[[gnu::returns_nonnull]] void *xcalloc(size_t count, size_t size);
[[gnu::returns_nonnull]] void *xrealloc(void *memory, size_t count, size_t size);
void *xreserve(void *memory, size_t *capacity, size_t needed, size_t size);
[[gnu::returns_nonnull]] void *xmemdup(const void *memory, size_t size);

/* Zeroed, and aligned for the widest vectors. */
[[gnu::returns_nonnull]] void *xaligned(size_t count, size_t size);

/* The copy of nullptr is nullptr. */
char *xstrdup(const char *text);
PRINTF_LIKE(1)
[[gnu::returns_nonnull]]
char *xasprintf(const char *format, ...);
[[gnu::returns_nonnull]] char *xvasprintf(const char *format, va_list arguments);

static inline void free_pointee(void *pointer)
{
    free(*(void **)pointer);
}
