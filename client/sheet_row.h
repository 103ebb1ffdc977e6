/* The row of a sheet that is being read. Its columns may be NO_COLUMN, which is empty. */
#pragma once

#include "client/sheet_columns.h"

struct sheet_row {
    const struct table *table;
    const struct sheet_columns *columns;
    const char **cells;
    size_t line;
    bool is_exported; /* by hpsctl, and not added to its file later */
    json_t *remarks;  /* for the user, on this row and those before */
};

struct sheet_row row_create(const struct table *table, const struct sheet_columns *columns);
void row_clear(struct sheet_row *row);
void row_move_to(struct sheet_row *row, size_t index);

const char *row_cell(const struct sheet_row *row, int column);
enum cell_kind row_number(const struct sheet_row *row, int column, double *number);

/* Where there is nothing, R writes NA, pandas nan or NaT, and people a dash. */
bool row_is_blank(const struct sheet_row *row, int column);

/* Only the first remark about each parameter or column is kept. */
PRINTF_LIKE(3)
void row_remark(struct sheet_row *row, const char *subject, const char *format, ...);
