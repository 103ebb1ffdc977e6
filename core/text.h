/* A growing string, and the one way in which numbers are written. */
#pragma once

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. After any addition, `bytes` ends in a NUL. */
struct text {
    char *bytes;
    size_t length, capacity;
};

/* Clears a text when its scope ends. */
#define AUTO_TEXT [[gnu::cleanup(text_clear)]]

void text_add(struct text *text, const char *bytes, size_t length);
void text_add_string(struct text *text, const char *string);
PRINTF_LIKE(2)
void text_printf(struct text *text, const char *format, ...);
void text_add_integer(struct text *text, int64_t number);

/* The shortest form that reads back exactly, always with a point or an exponent. */
void text_add_real(struct text *text, double number);

/* Removes the first `length` bytes. */
void text_drop(struct text *text, size_t length);

/* Hands the string, never nullptr, to the caller and leaves the text empty. */
char *text_take(struct text *text);
void text_clear(struct text *text);
