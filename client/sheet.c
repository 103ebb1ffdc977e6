#include "client/sheet.h"

#include "client/sheet_outcome.h"
#include "client/sheet_params.h"
#include "client/summary_rows.h"
#include "client/terminal.h"
#include "core/memory.h"

#include <string.h>

struct sheet {
    const struct space *space;
    const struct table *table;
    struct sheet_columns columns;
    bool *is_summary;     /* for each row */
    struct sheet_row row; /* the one read last */
};

struct sheet *sheet_create(const struct spec *spec, const struct table *table, struct error *error)
{
    struct sheet *sheet = NEW(struct sheet, 1);
    *sheet = (struct sheet){.space = spec->space,
                            .table = table,
                            .is_summary = NEW(bool, table->rows),
                            .row = row_create(table, &sheet->columns)};
    if (sheet_columns_find(&sheet->columns, spec, table, error) &&
        summary_rows_find(table, &sheet->columns, sheet->is_summary, error))
        return sheet;
    sheet_destroy(sheet);
    return nullptr;
}

void sheet_destroy(struct sheet *sheet)
{
    if (!sheet)
        return;
    row_clear(&sheet->row);
    sheet_columns_clear(&sheet->columns);
    free(sheet->is_summary);
    free(sheet);
}

bool sheet_is_summary(const struct sheet *sheet, size_t row)
{
    return sheet->is_summary[row];
}

json_t *sheet_read_row(struct sheet *sheet, size_t index, struct error *error)
{
    struct sheet_row *row = &sheet->row;
    row_move_to(row, index);
    enum trial_state state;
    if (!sheet_outcome_state(row, &state, error))
        return nullptr;
    if (!trial_is_finished(state) || state == TRIAL_CANCELLED)
        return json_null();
    /* A long export keeps here what had no column. */
    const char *leftovers = row_cell(row, sheet->columns.other);
    AUTO_JSON json_t *other = *leftovers ? json_loads(leftovers, 0, nullptr) : nullptr;
    AUTO_JSON json_t *params =
        sheet_params_read(row, sheet->space, json_object_get(other, "params"), error);
    /* Optuna records a trial that stopped before all its values were chosen. */
    if (!params && error->kind == ERROR_NOT_FOUND && state != TRIAL_COMPLETE)
        return json_null();
    if (!params) {
        error->kind = ERROR_INVALID;
        return nullptr;
    }
    json_t *trial = sheet_outcome_read(row, state, json_object_get(other, "metrics"), error);
    if (trial)
        json_object_set(trial, "params", params);
    return trial;
}

double sheet_row_trial(const struct sheet *sheet)
{
    double number;
    row_number(&sheet->row, sheet->row.is_exported ? sheet->columns.trial : NO_COLUMN, &number);
    return number;
}

void sheet_say_remarks(const struct sheet *sheet)
{
    const char *subject;
    json_t *text;
    json_object_foreach (sheet->row.remarks, subject, text)
        say("%s\n", json_string_value(text));
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.has_unit[i])
            say("Took the brackets in \"%s\" for a unit, and converted nothing\n",
                sheet->table->names[i]);
    for (size_t row = 0; row < sheet->table->rows; row++)
        if (sheet->is_summary[row])
            say("Skipped line %zu, a summary of other rows\n", table_line(sheet->table, row));
}

size_t sheet_row_size(const struct sheet *sheet)
{
    size_t size = strlen("{\"params\":{},\"metrics\":{}},");
    for (size_t i = 0; i < sheet->table->columns; i++)
        size += strlen(sheet->table->names[i]) + strlen("\"\":,") + strlen(sheet->row.cells[i]);
    return size;
}
