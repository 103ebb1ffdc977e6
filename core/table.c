/* Bytes become text, text becomes records (records.c), and the table is found among them
 * (layout.c). Decimal marks are decided last, by the cells of the data alone. */
#include "core/table.h"

#include "core/memory.h"
#include "core/table/byte_order_mark.h"
#include "core/table/layout.h"

#include <string.h>
#include <utf8proc.h>

/* A column of text such as "64,64" looks like decimal commas. So where commas also separate the
 * cells, it cannot turn the 1.234 of a column without commas into a thousand. */
static bool has_column_of_points(const struct table *table)
{
    AUTO_FREE const char **cells = NEW(const char *, table->columns);
    AUTO_FREE bool *has_point = NEW(bool, table->columns), *has_comma = NEW(bool, table->columns);
    for (size_t row = 0; row < table->rows; row++) {
        table_row(table, row, cells);
        for (size_t column = 0; column < table->columns; column++) {
            const char *cell = cells[column];
            has_comma[column] |= strchr(cell, ',') != nullptr;
            has_point[column] |=
                strchr(cell, '.') && cell_read(cell, '.', &(double){0}) == CELL_NUMBER;
        }
    }
    for (size_t column = 0; column < table->columns; column++)
        if (has_point[column] && !has_comma[column])
            return true;
    return false;
}

/* Cells such as 1,234 follow the cells that leave no doubt: those of their column, or else all.
 * If there are none, they follow the `earlier` file's mark, unless that is 0. */
static bool find_decimal_marks(struct table *table, char separator, char earlier,
                               struct error *error)
{
    AUTO_FREE const char **cells = NEW(const char *, table->columns);
    AUTO_FREE ptrdiff_t *lead_of_commas = NEW(ptrdiff_t, table->columns);
    size_t points = 0, commas = 0, doubts = 0;
    bool has_groups = false;
    for (size_t row = 0; row < table->rows; row++) {
        table_row(table, row, cells);
        for (size_t column = 0; column < table->columns; column++) {
            char mark = cell_decimal_mark(cells[column]);
            points += mark == '.';
            commas += mark == ',';
            has_groups = has_groups || (mark == '.' && strchr(cells[column], ','));
            lead_of_commas[column] += (mark == ',') - (mark == '.');
            if (mark == '?' && !doubts++)
                fail(error,
                     "line %zu, column %zu: the comma in \"%s\" may mark decimals or thousands; "
                     "save the numbers with decimal points and no groups",
                     table_line(table, row), column + 1, cells[column]);
        }
    }
    bool has_points =
        (commas > points || !points) && separator == ',' && has_column_of_points(table);
    /* Spreadsheets separate with semicolons where the comma marks decimals. */
    bool expects_commas = earlier ? earlier == ',' : doubts && separator == ';';
    bool has_commas = !has_points && (commas > points || (!points && expects_commas));
    table->decimal_mark = has_commas ? ',' : has_groups || doubts ? '.' : '\0';
    for (size_t column = 0; column < table->columns; column++)
        if (lead_of_commas[column] ? lead_of_commas[column] > 0 : has_commas)
            table->decimal_marks[column] = ',';
    return !doubts || points || has_points || has_commas || earlier;
}

static bool lay_out(struct table *table, struct records *records,
                    const struct table_precedent *precedent, struct error *error)
{
    struct layout layout;
    if (!layout_find(&layout, records, precedent, error))
        return false;
    table->columns = layout.columns;
    table->rows = (size_t)(layout.end - layout.first);
    table->left_out = records->count - table->rows - (layout.header != nullptr);
    if (layout.header) {
        table->names = NEW(const char *, table->columns);
        record_cells(layout.header, table->columns, table->names);
        if (strncmp(table->names[0], "# ", 2) == 0) /* NumPy writes its header as a comment */
            table->names[0] += 2;
    }
    memmove(table->records, layout.first, table->rows * sizeof *table->records);
    table->decimal_marks = memset(NEW(char, table->columns), '.', table->columns);
    char earlier = precedent ? precedent->decimal_mark : '\0';
    return (!records->has_comma && earlier != ',') ||
           find_decimal_marks(table, records->separator, earlier, error);
}

static bool parse(struct table *table, size_t size, const struct table_precedent *precedent,
                  struct error *error)
{
    if (!byte_order_mark_remove(&table->text, &size, error))
        return false;
    char *text = table->text;
    for (size_t i = 0; i < size && text[i] != '\n' && text[i] != '\r'; i++)
        if ((unsigned char)text[i] < '\t')
            return fail(error, "this is not a text file; export it as CSV");
    const char *start = text + strspn(text, "[ \t\r\n");
    if (*start == '{' && start[1 + strspn(start + 1, " \t\r\n")] == '"')
        return fail(error, "this is JSON; export it as CSV");
    struct records records;
    bool sound = records_split(&records, text, size, precedent, error);
    table->records = records.items;
    return sound && lay_out(table, &records, precedent, error);
}

struct table *table_parse(char *text, size_t size, const struct table_precedent *precedent,
                          struct error *error)
{
    struct table *table = NEW(struct table, 1);
    table->text = text;
    if (parse(table, size, precedent, error))
        return table;
    table_destroy(table);
    return nullptr;
}

void table_destroy(struct table *table)
{
    if (!table)
        return;
    free(table->names);
    free(table->decimal_marks);
    free(table->records);
    free(table->text);
    free(table);
}

void table_row(const struct table *table, size_t row, const char **cells)
{
    record_cells(&table->records[row], table->columns, cells);
}

const char *table_cell(const struct table *table, size_t row, size_t column)
{
    return record_cell(&table->records[row], column);
}

size_t table_line(const struct table *table, size_t row)
{
    return table->records[row].line;
}

bool table_blame_encoding(const char *const *cells, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!cell_is_utf8(cells[i]))
            return fail(error, "%s (\"%.60s\" is not UTF-8; save its file as \"CSV UTF-8\")",
                        error->message, cells[i]);
    return false;
}

/* The next letter that counts in a name, in lower case. A byte that is not UTF-8 is itself. */
static int32_t take_letter(const char **name)
{
    *name += strspn(*name, " _-");
    int32_t letter;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*name, -1, &letter);
    if (length < 0)
        return -(unsigned char)*(*name)++;
    *name += length;
    return utf8proc_tolower(letter);
}

int table_compare_names(const char *first, const char *second)
{
    int32_t one, other;
    do {
        one = take_letter(&first);
        other = take_letter(&second);
    } while (one && one == other);
    return one - other;
}
