/* A CSV or TSV file, as people save it, turned into a header and rows of cells.
 *
 * The separator (comma, semicolon, tab, bar or spaces) and the decimal marks are found from the
 * content. Byte-order marks, empty rows, empty last columns, titles above the header, units below
 * it, and totals or notes under the data are left out. Cells come trimmed and unquoted. */
#pragma once

#include "core/error.h"
#include "core/table/cell.h"
#include "core/table/precedent.h"

#include <stddef.h>

struct table {
    size_t rows, columns;
    const char **names;  /* [columns]; nullptr if the file has no header */
    char *decimal_marks; /* [columns]; for cell_read */
    char decimal_mark;   /* of the whole file; 0 if none of its numbers has a comma */
    size_t left_out;     /* lines of titles, units, totals and notes */

    char *text;
    struct record *records;
};

/* Takes over `text`, which is allocated and has a NUL at `size`. A `precedent`, which may be
 * nullptr, settles what the text leaves open. Errors give the line and the column. */
struct table *table_parse(char *text, size_t size, const struct table_precedent *precedent,
                          struct error *error);
void table_destroy(struct table *table);

/* Fills `cells[columns]`. Cheaper than table_cell for each, which walks the row. */
void table_row(const struct table *table, size_t row, const char **cells);
const char *table_cell(const struct table *table, size_t row, size_t column);

/* The line of the file on which a row starts, from 1. */
size_t table_line(const struct table *table, size_t row);

/* Text is passed on as it is, so in a file that Excel saved as plain "CSV" no word with an accent
 * matches. If one of the cells is not UTF-8, adds that to the message in `error`. Returns false. */
bool table_blame_encoding(const char *const *cells, size_t count, struct error *error);

/* Orders column names, ignoring letter case, spaces, `_` and `-`; 0 if they name the same. */
int table_compare_names(const char *first, const char *second);
