/* Numbers as programs print them for people: where one ends, and what stands after it. */
#pragma once

#include <stddef.h>

/* The end of the decimal number, NaN or infinity at `text`; nullptr if there is none. */
const char *numeral_read(const char *text, double *value);

bool numeral_is_whole(const char *start, const char *end);

/* Whether this is only the head of a number, as 1 is of 1,234 and of 1e-5. */
bool numeral_goes_on(const char *start, const char *end);

/* Whether this is only the tail of one, as 5 is of -5, of 0,5 and of 1e-5. */
bool numeral_began_earlier(const char *line, const char *start, const char *end);

/* A letter, digit or underscore; also any byte of a character beyond ASCII. */
bool is_word_byte(char byte);

/* One of those that programs choose among by the size of a number, such as ms or MiB. */
struct unit {
    char name[16]; /* in one spelling; empty for none */
    bool is_time;
    size_t length; /* as printed, with the blanks before it */
};

/* The unit after a number that ends at `text`. */
struct unit numeral_unit(const char *text);

static inline const char *unit_name(const struct unit *unit)
{
    return *unit->name ? unit->name : "no unit";
}

/* A unit may be left out now and then, unless it is a bare multiple such as K. */
bool units_differ(const struct unit *one, const struct unit *other);
