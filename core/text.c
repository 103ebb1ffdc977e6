#include "core/text.h"

#include "core/memory.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char *room_for(struct text *text, size_t length)
{
    RESERVE(text->bytes, text->capacity, text->length + length + 1);
    return text->bytes + text->length;
}

void text_add(struct text *text, const char *bytes, size_t length)
{
    *(char *)mempcpy(room_for(text, length), bytes, length) = '\0';
    text->length += length;
}

void text_add_string(struct text *text, const char *string)
{
    text_add(text, string, strlen(string));
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list measuring, writing;
    va_start(measuring, format);
    va_copy(writing, measuring);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measuring);
    vsnprintf(room_for(text, length), length + 1, format, writing);
    text->length += length;
    va_end(writing);
    va_end(measuring);
}

void text_add_real(struct text *text, double number)
{
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (precision < DBL_DECIMAL_DIG && strtod(digits, NULL) == number)
            break;
    }
    text_add_string(text, digits);
    if (!digits[strspn(digits, "-0123456789")])
        text_add_string(text, ".0");
}

void text_drop(struct text *text, size_t length)
{
    if (!length)
        return;
    text->length -= length;
    memmove(text->bytes, text->bytes + length, text->length);
    text->bytes[text->length] = '\0';
}

char *text_take(struct text *text)
{
    *room_for(text, 0) = '\0';
    char *string = text->bytes;
    *text = (struct text){0};
    return string;
}

void text_clear(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}
