#include "core/curve.h"

#include "core/memory.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Curves flatten as they go, so points are kept at steps that grow by a constant factor. */
constexpr double least_growth = 1.05;
enum { MOST_POINTS = 128 };

struct curve *curve_create(const struct spec *spec, const double *point)
{
    struct curve *curve = NEW(struct curve, 1);
    *curve = (struct curve){.spec = spec, .unit = NEW(double, spec->space->count)};
    for (size_t i = 0; i < spec->space->count; i++)
        curve->unit[i] = parameter_to_unit(&spec->space->parameters[i], point[i]);
    return curve;
}

void curve_destroy(struct curve *curve)
{
    if (!curve)
        return;
    free(curve->unit);
    free(curve->rows);
    free(curve);
}

static size_t row_width(const struct curve *curve)
{
    return 1 + curve->spec->goals.objective_count;
}

static double *row_at(const struct curve *curve, size_t index)
{
    assert(index < curve->count);
    return curve->rows + index * row_width(curve);
}

static void drop_every_other_row(struct curve *curve)
{
    size_t kept = curve->count / 2;
    for (size_t i = 1; i < kept; i++) {
        size_t source = i + 1 < kept ? 2 * i : curve->count - 1;
        memcpy(row_at(curve, i), row_at(curve, source), row_width(curve) * sizeof(double));
    }
    curve->count = kept;
}

/* The last row is always the latest report. It stays if it is far enough from its neighbour. */
static bool last_row_stays(const struct curve *curve)
{
    if (curve->count < 2)
        return true;
    return curve_last_step(curve) >= least_growth * row_at(curve, curve->count - 2)[0];
}

/* The new row starts as a copy of the one before it. */
static void append_row(struct curve *curve)
{
    if (curve->count == MOST_POINTS)
        drop_every_other_row(curve);
    size_t width = row_width(curve);
    RESERVE(curve->rows, curve->capacity, (curve->count + 1) * width);
    double *row = row_at(curve, curve->count++);
    for (size_t i = 0; i < width; i++)
        row[i] = curve->count > 1 ? row_at(curve, curve->count - 2)[i] : INFINITY;
}

void curve_extend(struct curve *curve, double step, const double *losses)
{
    if (!curve->count) {
        append_row(curve);
    } else if (step > curve_last_step(curve)) {
        if (last_row_stays(curve))
            append_row(curve);
    } else {
        step = curve_last_step(curve);
    }
    double *row = row_at(curve, curve->count - 1);
    row[0] = step;
    for (size_t i = 0; i < curve->spec->goals.objective_count; i++) {
        double loss = isfinite(losses[i]) ? losses[i] : INFINITY;
        row[1 + i] = curve->spec->goals.objectives[i].take_best ? fmin(loss, row[1 + i]) : loss;
    }
}

double curve_step(const struct curve *curve, size_t index)
{
    return row_at(curve, index)[0];
}

double curve_first_step(const struct curve *curve)
{
    return curve_step(curve, 0);
}

double curve_last_step(const struct curve *curve)
{
    return curve_step(curve, curve->count - 1);
}

bool curve_covers(const struct curve *curve, bool is_complete, double step)
{
    return curve_first_step(curve) <= step && (is_complete || step <= curve_last_step(curve));
}

double curve_last_loss(const struct curve *curve, size_t objective)
{
    return row_at(curve, curve->count - 1)[1 + objective];
}

double curve_at(const struct curve *curve, size_t objective, double step)
{
    size_t low = 0, high = curve->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(row_at(curve, middle)[0] <= step ? &low : &high) = middle;
    }
    const double *before = row_at(curve, low);
    if (high == curve->count || step <= before[0])
        return before[1 + objective];
    const double *after = row_at(curve, high);
    double from = before[1 + objective], to = after[1 + objective];
    if (isinf(from) || isinf(to))
        return INFINITY;
    return from + (to - from) * (step - before[0]) / (after[0] - before[0]);
}

double curve_gap(const struct curve *curve, const struct curve *other, size_t objective,
                 double step)
{
    return curve_at(curve, objective, step) - curve_at(other, objective, step);
}
