#include "client/sheet_row.h"

#include "core/memory.h"

#include <stdarg.h>

struct sheet_row row_create(const struct table *table, const struct sheet_columns *columns)
{
    return (struct sheet_row){.table = table,
                              .columns = columns,
                              .cells = NEW(const char *, table->columns),
                              .remarks = json_object()};
}

void row_clear(struct sheet_row *row)
{
    free(row->cells);
    json_decref(row->remarks);
}

void row_move_to(struct sheet_row *row, size_t index)
{
    table_row(row->table, index, row->cells);
    row->line = table_line(row->table, index);
    row->is_exported = row->columns->is_export && !row_is_blank(row, row->columns->state);
}

const char *row_cell(const struct sheet_row *row, int column)
{
    return column == NO_COLUMN ? "" : row->cells[column];
}

void row_remark(struct sheet_row *row, const char *subject, const char *format, ...)
{
    if (json_object_get(row->remarks, subject))
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    json_object_set_new_nocheck(row->remarks, subject, json_lossy(text));
}

enum cell_kind row_number(const struct sheet_row *row, int column, double *number)
{
    bool has_commas = column != NO_COLUMN && row->table->decimal_marks[column] == ',';
    return cell_read(row_cell(row, column), has_commas ? ',' : '.', number);
}

bool row_is_blank(const struct sheet_row *row, int column)
{
    enum cell_kind kind = row_number(row, column, &(double){0});
    return kind == CELL_MISSING || kind == CELL_PLACEHOLDER;
}
