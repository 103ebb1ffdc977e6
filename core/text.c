#include "core/text.h"

#include "core/memory.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Most of what is printed fits in this, and so is formatted only once. */
enum { USUAL_PRINT = 64 };

static char *room_for(struct text *text, size_t length)
{
    if (text->length + length >= text->capacity)
        RESERVE(text->bytes, text->capacity, text->length + length + 1 + USUAL_PRINT);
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

/* `digits` with a point before the last `decimals` of them. */
static void add_decimal(struct text *text, bool is_negative, uint64_t digits, int decimals)
{
    char spelling[32], *end = spelling + sizeof spelling, *start = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (is_negative)
        *--start = '-';
    text_add(text, start, end - start);
}

void text_add_integer(struct text *text, int64_t number)
{
    add_decimal(text, number < 0, number < 0 ? -(uint64_t)number : (uint64_t)number, 0);
}

/* Takes one decimal after another until the digits are nearer to the number than to its neighbours.
 * The number times 10^decimals is exactly scaled / 2^shift, and its neighbours are `gap` away. */
static void add_with_point(struct text *text, double number)
{
    int exponent;
    __uint128_t scaled = (uint64_t)ldexp(frexp(fabs(number), &exponent), DBL_MANT_DIG), gap = 1;
    for (int decimals = 1;; decimals++) {
        scaled *= 5;
        gap *= 5;
        int shift = DBL_MANT_DIG - exponent - decimals;
        __uint128_t half = (__uint128_t)1 << (shift - 1), is_odd = scaled >> shift & 1;
        __uint128_t digits = (scaled + half - 1 + is_odd) >> shift, rounded = digits << shift;
        if (rounded - scaled + gap / 2 < gap) {
            add_decimal(text, signbit(number), (uint64_t)digits, decimals);
            return;
        }
    }
}

static void add_by_trying(struct text *text, double number)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char digits[32];
    for (size_t i = 0; i < COUNT(formats); i++) {
        strfromd(digits, sizeof digits, formats[i], number);
        if (i + 1 < COUNT(formats) && strtod(digits, nullptr) == number)
            break;
    }
    text_add_string(text, digits);
    if (!digits[strspn(digits, "-0123456789")])
        text_add_string(text, ".0");
}

/* The C library can find the shortest form only by trying, which is most of the time of a long
 * listing. So it gets only the numbers for which %g may choose an exponent. */
void text_add_real(struct text *text, double number)
{
    if (number == 0 || (fabs(number) >= 1e-4 && fabs(number) < 1e15))
        add_with_point(text, number);
    else
        add_by_trying(text, number);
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
    *text = (struct text){};
    return string;
}

void text_clear(struct text *text)
{
    free(text->bytes);
    *text = (struct text){};
}
