/* What hps needs beyond jansson: 0.1 written as 0.1, NaN as null, and strings from any bytes. */
#pragma once

#include "core/text.h"

#include <jansson.h>

/* Releases a value when its scope ends. */
#define AUTO_JSON [[gnu::cleanup(json_decrefp), maybe_unused]]

/* One line of JSON, without a newline. */
void text_add_json(struct text *text, const json_t *value);
char *json_text(const json_t *value);

/* What goes before the next item of an open list, or the next value of an open object. */
void text_add_comma(struct text *text);
void text_add_key(struct text *text, const char *key);

/* For messages: the value as JSON, cut short if it is long. Use as json_brief(value).text. */
struct brief {
    char text[100];
};
struct brief json_brief(const json_t *value);

/* null for NaN and the infinities, and NaN for anything but a number. */
json_t *json_finite(double number);
double json_number_or_nan(const json_t *value);

/* Bytes that are not UTF-8 become U+FFFD. A nullptr string becomes null. */
json_t *json_lossy(const char *string);
json_t *json_lossy_bytes(const char *bytes, size_t length);

/* As json_equal, but 1 is 1.0, and two absent values are the same. */
bool json_same(const json_t *a, const json_t *b);

/* Reads a file that a person wrote. Errors give the line and the column. */
json_t *json_read_file(const char *path, struct error *error);
