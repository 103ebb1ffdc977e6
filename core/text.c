#include "core/text.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Most of what is printed fits in this, and so is formatted only once. */
enum { USUAL_PRINT = 64 };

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
    va_list arguments;
    size_t length = USUAL_PRINT;
    for (size_t room = 0; length > room;) {
        room = length;
        va_start(arguments, format);
        length = (size_t)vsnprintf(room_for(text, room), room + 1, format, arguments);
        va_end(arguments);
    }
    text->length += length;
}

void text_add_real(struct text *text, double number)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char digits[32];
    for (size_t i = 0; i < COUNT(formats); i++) {
        strfromd(digits, sizeof digits, formats[i], number);
        if (i + 1 < COUNT(formats) && strtod(digits, NULL) == number)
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
