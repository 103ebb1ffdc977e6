#include "client/sheet_params.h"

#include "client/cell.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

static json_t *read_value(const struct sheet_row *row, const struct parameter *parameter,
                          int column, struct error *error)
{
    double number;
    enum cell_kind kind = row_number(row, column, &number);
    json_t *value = cell_to_value(parameter, row_cell(row, column), number, error);
    if (value || kind == CELL_NUMBER || kind == CELL_WORD)
        return value;
    /* pandas writes None as an empty cell. */
    bool spells_null = row->is_exported && row->columns->feasible == NO_COLUMN;
    if (spells_null || !(value = cell_to_value(parameter, "null", NAN, error)))
        fail_as(error, ERROR_NOT_FOUND, "has no value");
    return value;
}

/* Our own export tells what was run, even if the space has changed since. Takes over `value`. */
static void keep_misfit(struct sheet_row *row, json_t *params, const char *name, json_t *value,
                        const char *why)
{
    json_object_set_new_nocheck(params, name, value);
    row_remark(row, name, "Kept trials that do not fit the study's space, as on line %zu: %s: %s",
               row->line, name, why);
}

static void keep_former_params(struct sheet_row *row, json_t *leftovers, json_t *params)
{
    static const char why[] = "no parameter of the study";
    const char *name;
    json_t *value;
    for (size_t i = 0; i < row->columns->count; i++)
        if (row->columns->former[i] && (value = cell_as_written(row->cells[i])))
            keep_misfit(row, params, row->columns->former[i], value, why);
    json_object_foreach (leftovers, name, value)
        if (!json_object_get(params, name))
            keep_misfit(row, params, name, json_incref(value), why);
}

/* Fails unless the value has a place on its axis. A number outside the range has one, and is worth
 * learning from. */
static bool place_value(const struct sheet_row *row, const struct parameter *parameter, int column,
                        double *place, json_t *params, struct error *error)
{
    AUTO_JSON json_t *value = read_value(row, parameter, column, error);
    bool is_inside = value && parameter_from_json(parameter, value, place, error);
    if (!isnan(*place))
        json_object_set_new_nocheck(params, parameter->name,
                                    is_inside ? parameter_to_json(parameter, *place)
                                              : json_incref(value));
    return !isnan(*place);
}

json_t *sheet_params_read(struct sheet_row *row, const struct space *space, json_t *leftovers,
                          struct error *error)
{
    AUTO_JSON json_t *params = json_object();
    AUTO_FREE double *point = NEW(double, space->count);
    for (size_t i = 0; i < space->count; i++) {
        int column = row->columns->parameters[i];
        const char *cell = row_cell(row, column), *name = space->names[i];
        point[i] = NAN;
        if (!space_is_active(space, i, point)) {
            /* In another's file, a cell for an inactive parameter cannot have mattered. */
            if (row->is_exported && (!row_is_blank(row, column) || strcmp(cell, "null") == 0))
                keep_misfit(row, params, name, cell_as_written(cell), "its \"when\" does not hold");
        } else if (!place_value(row, &space->parameters[i], column, &point[i], params, error)) {
            if (!row->is_exported || !cell_is_utf8(cell)) {
                table_blame_encoding(&cell, 1, error);
                fail_within(error, "%s", name);
                return nullptr;
            }
            keep_misfit(row, params, name, cell_as_written(cell), error->message);
        }
    }
    if (row->is_exported)
        keep_former_params(row, leftovers, params);
    return json_incref(params);
}
