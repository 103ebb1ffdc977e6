/* In the order of their losses, a trial can be beaten only by an earlier one. */
#include "store/pareto.h"

#include "core/memory.h"
#include "store/query.h"

#include <string.h>

/* A row is a trial's losses, and then its number. */
struct rows {
    double *cells;
    size_t width, count, capacity;
};

static void read_rows(struct rows *rows, struct store *store, int64_t study,
                      const struct goals *goals)
{
    struct row row = QUERY(
        store,
        "SELECT value, trial FROM trials WHERE study = ? AND +loss IS NOT NULL ORDER BY trial",
        INTEGER(study));
    while (next_row(&row)) {
        RESERVE(rows->cells, rows->capacity, (rows->count + 1) * rows->width);
        double *cells = rows->cells + rows->count++ * rows->width;
        AUTO_JSON json_t *values = column_json(&row);
        for (size_t i = 0; i < goals->objective_count; i++)
            cells[i] = goals_flip(goals, i, json_number_value(json_array_get(values, i)));
        cells[goals->objective_count] = (double)column_integer(&row);
    }
}

/* Rows differ at the latest in their numbers. */
static int by_columns(const void *a, const void *b)
{
    const double *cell = a, *other = b;
    for (; a != b && *cell == *other; cell++)
        other++;
    return (*cell > *other) - (*cell < *other);
}

/* With two objectives, the last of the front so far is the best in the second, so it decides. */
static bool is_beaten(const double *row, const double *front, size_t count, size_t objectives)
{
    size_t first = objectives == 2 && count ? count - 1 : 0;
    for (size_t i = count; i-- > first;)
        if (losses_dominate(front + i * (objectives + 1), row, objectives))
            return true;
    return false;
}

int64_t *store_pareto_set(struct store *store, int64_t study, const struct goals *goals,
                          size_t limit, size_t *count)
{
    size_t objectives = goals->objective_count, size = (objectives + 1) * sizeof(double);
    struct rows rows = {.width = objectives + 1};
    read_rows(&rows, store, study, goals);
    if (rows.count)
        qsort(rows.cells, rows.count, size, by_columns);

    int64_t *numbers = NEW(int64_t, rows.count);
    *count = 0;
    for (size_t i = 0; i < rows.count && *count < limit; i++) {
        const double *row = rows.cells + i * rows.width;
        if (is_beaten(row, rows.cells, *count, objectives))
            continue;
        numbers[*count] = (int64_t)row[objectives];
        memmove(rows.cells + (*count)++ * rows.width, row, size);
    }
    free(rows.cells);
    return numbers;
}
