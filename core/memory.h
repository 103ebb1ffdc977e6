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
#define AUTO_FREE __attribute__((cleanup(free_pointee)))

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *xreserve(void *memory, size_t *capacity, size_t needed, size_t size);
void *xmemdup(const void *memory, size_t size) __attribute__((returns_nonnull));

/* Zeroed, and aligned for the widest vectors. */
void *xaligned(size_t count, size_t size) __attribute__((returns_nonnull));

/* The copy of NULL is NULL. */
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list arguments) __attribute__((returns_nonnull));

static inline void free_pointee(void *pointer)
{
    free(*(void **)pointer);
}
