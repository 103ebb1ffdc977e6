/* CSV and TSV, through core/table.h. Cells stay text and are read as numbers when asked for. */
#include "core/memory.h"
#include "core/table.h"
#include "trainer/data/formats.h"

struct delimited {
    struct source source;
    struct table *table;
    const char **cells;
};

static struct value read_cell(const struct table *table, const char *cell, size_t column)
{
    struct value value = {.column = (uint32_t)column, .text = cell};
    value.kind = cell_read(cell, table->decimal_marks[column], &value.number);
    return value;
}

static size_t read_row(const struct source *source, size_t row, struct value *values)
{
    const struct delimited *file = (const struct delimited *)source;
    table_row(file->table, row, file->cells);
    for (size_t column = 0; column < source->columns; column++)
        values[column] = read_cell(file->table, file->cells[column], column);
    return source->columns;
}

static struct value read_value(const struct source *source, size_t row, size_t column)
{
    const struct table *table = ((const struct delimited *)source)->table;
    return read_cell(table, table_cell(table, row, column), column);
}

static size_t line_of(const struct source *source, size_t row)
{
    return table_line(((const struct delimited *)source)->table, row);
}

static void destroy(struct source *source)
{
    struct delimited *file = (struct delimited *)source;
    table_destroy(file->table);
    free(file->cells);
}

static const struct source_type type = {read_row, read_value, line_of, destroy};

struct source *delimited_parse(char *content, size_t size, const struct table_precedent *precedent,
                               struct error *error)
{
    struct table *table = table_parse(content, size, precedent, error);
    if (!table)
        return nullptr;
    struct delimited *file = NEW(struct delimited, 1);
    file->source = (struct source){.type = &type,
                                   .rows = table->rows,
                                   .columns = table->columns,
                                   .names = table->names,
                                   .left_out = table->left_out,
                                   .decimal_mark = table->decimal_mark};
    file->table = table;
    file->cells = NEW(const char *, table->columns);
    return &file->source;
}
