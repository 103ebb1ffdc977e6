/* Rows in aligned columns. On a terminal numbers are rounded, long cells are cut, and columns that
 * do not fit are left out from the right; in a pipe everything is whole and plain. Rows may be
 * written a batch at a time, so a listing of any length needs little memory. */
#pragma once

#include "client/terminal.h"

struct listing;

struct listing *listing_create(struct terminal terminal);
void listing_destroy(struct listing *listing);

/* All columns come before any cell. If every title is "", there is no header. */
void listing_add_column(struct listing *listing, const char *title);

/* Cells fill the rows from left to right. A column with a number in it is aligned to the right. */
PRINTF_LIKE(3)
void listing_add(struct listing *listing, enum style style, const char *format, ...);
void listing_add_value(struct listing *listing, enum style style, const json_t *value);

/* Moves the rows so far to `text`, or to standard output. */
void listing_render(struct listing *listing, struct text *text);
void listing_print(struct listing *listing);

/* Says so if columns did not fit. */
void listing_mention_hidden(const struct listing *listing);

/* Prints an object's members, one a line, with their exact values. */
void print_members(const json_t *object, const char *indent);
