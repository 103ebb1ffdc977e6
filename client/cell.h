/* Values as single pieces of text, both ways: in CSV, and in name=value on a command line. */
#pragma once

#include "core/parameter.h"

/* A CSV field. A string that a spreadsheet would run as a formula gets an apostrophe before it. */
void text_add_cell(struct text *text, const json_t *value);

/* Whether a field, as a CSV reader gives it, stands for this string. */
bool cell_spells(const char *cell, const char *string);

/* A field without the apostrophe that kept it from being a formula. */
const char *cell_text(const char *cell);

/* What text_add_cell wrote, as far as the field alone tells. nullptr for an empty one. */
json_t *cell_as_written(const char *cell);

/* The value of a parameter that the text stands for, given the `number` that the text reads as, or
 * NaN. It forgives what Python and spreadsheets do to values: True, 1 or yes for true, None,
 * (64, 64) for a list, and 32.0 for 32. A number need not lie in the parameter's range. */
json_t *cell_to_value(const struct parameter *parameter, const char *cell, double number,
                      struct error *error);
