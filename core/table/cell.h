/* What one cell of a table holds, as people and spreadsheets write it. */
#pragma once

enum cell_kind {
    CELL_NUMBER,      /* 1.5, 1,5, 1e-3, 1,234.50, 12%, $3, inf */
    CELL_MISSING,     /* empty, NA, NaN, NaT, null, a spreadsheet's error */
    CELL_PLACEHOLDER, /* none, -, ?: missing among numbers, but a value among words */
    CELL_WORD,
};

/* `mark` is the decimal mark, '.' or ','. It settles only cells such as 1,234 that could go
 * either way. `number` is NaN unless the cell is one. */
enum cell_kind cell_read(const char *cell, char mark, double *number);

/* The decimal mark that this cell can only have been written with; '?' if it has a comma that
 * could also group thousands; 0 if it shows nothing. */
char cell_decimal_mark(const char *cell);

bool cell_is_utf8(const char *cell);
