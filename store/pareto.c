/* One pass in the order in which the trials lie on disk, which keeps the front so far. */
#include "store/pareto.h"

#include "core/memory.h"
#include "store/query.h"

#include <string.h>

/* A row is a trial's number, and then its losses. */
struct front {
    double *rows;
    size_t width, count, capacity;
};

static void offer(struct front *front, const double *row)
{
    size_t width = front->width, kept = 0;
    for (size_t i = 0; i < front->count; i++)
        if (losses_dominate(front->rows + i * width + 1, row + 1, width - 1))
            return;
    for (size_t i = 0; i < front->count; i++)
        if (!losses_dominate(row + 1, front->rows + i * width + 1, width - 1) && kept++ < i)
            memcpy(front->rows + (kept - 1) * width, front->rows + i * width, width * sizeof *row);
    front->count = kept + 1;
    RESERVE(front->rows, front->capacity, front->count * width);
    memcpy(front->rows + kept * width, row, width * sizeof *row);
}

static int by_first_loss(const void *a, const void *b)
{
    const double *row = a, *other = b;
    int column = row[1] != other[1];
    return (row[column] > other[column]) - (row[column] < other[column]);
}

int64_t *store_pareto_set(struct store *store, int64_t study, const struct goals *goals,
                          size_t *count)
{
    struct front front = {.width = 1 + goals->objective_count};
    AUTO_FREE double *candidate = NEW(double, front.width);
    struct row row = QUERY(
        store,
        "SELECT trial, value FROM trials WHERE study = ? AND +loss IS NOT NULL ORDER BY trial",
        INTEGER(study));
    while (next_row(&row)) {
        candidate[0] = (double)column_integer(&row);
        AUTO_JSON json_t *values = column_json(&row);
        for (size_t i = 0; i < goals->objective_count; i++)
            candidate[1 + i] = goals_flip(goals, i, json_number_value(json_array_get(values, i)));
        offer(&front, candidate);
    }
    if (front.count)
        qsort(front.rows, front.count, front.width * sizeof *front.rows, by_first_loss);
    int64_t *numbers = NEW(int64_t, front.count);
    for (size_t i = 0; i < front.count; i++)
        numbers[i] = (int64_t)front.rows[i * front.width];
    free(front.rows);
    *count = front.count;
    return numbers;
}
