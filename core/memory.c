#include "core/memory.h"

#include <errno.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { VECTOR_ALIGNMENT = 64 };

static void *checked(void *memory)
{
    if (!memory) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        _exit(EXIT_FAILURE);
    }
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

void *xreserve(void *memory, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return memory;
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return xrealloc(memory, *capacity, size);
}

void *xmemdup(const void *memory, size_t size)
{
    return memcpy(xmalloc(size), memory, size);
}

void *xaligned(size_t count, size_t size)
{
    void *memory = nullptr;
    size_t bytes;
    if (ckd_mul(&bytes, count, size) ||
        posix_memalign(&memory, VECTOR_ALIGNMENT, bytes ? bytes : 1))
        memory = nullptr;
    return memset(checked(memory), 0, bytes);
}

char *xstrdup(const char *text)
{
    return text ? checked(strdup(text)) : nullptr;
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? nullptr : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}
