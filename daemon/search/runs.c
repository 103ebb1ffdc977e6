#include "daemon/search/runs.h"

#include "core/memory.h"
#include "core/model/standing.h"

#include <math.h>
#include <string.h>

struct run *run_create(const struct spec *spec, int64_t trial, const double *point)
{
    struct run *run = NEW(struct run, 1);
    *run = (struct run){
        .references = 1,
        .trial = trial,
        .curve = curve_create(spec, point),
        .state = TRIAL_RUNNING,
        .feasible = !spec->goals.constraint_count,
        .due = NAN,
    };
    return run;
}

void run_release(struct run *run)
{
    if (!run || --run->references)
        return;
    curve_destroy(run->curve);
    free(run);
}

bool run_covers(const struct run *run, double step)
{
    return curve_covers(run->curve, run->state == TRIAL_COMPLETE, step);
}

bool run_is_ahead(const struct run *a, const struct run *b, double step)
{
    size_t count = a->curve->spec->goals.objective_count;
    double ours[count], theirs[count];
    for (size_t i = 0; i < count; i++) {
        ours[i] = curve_at(a->curve, i, step);
        theirs[i] = curve_at(b->curve, i, step);
        /* An objective that neither has reported yet may still go either way. */
        if (isinf(ours[i]))
            return false;
    }
    return losses_dominate(ours, theirs, count);
}

void runs_add(struct runs *runs, struct run *run)
{
    if (runs->count == MOST_RUNS)
        runs_remove(runs, 0);
    runs->items[runs->count++] = run;
    run->references++;
}

void runs_remove(struct runs *runs, size_t index)
{
    struct run **item = &runs->items[index];
    run_release(*item);
    memmove(item, item + 1, (--runs->count - index) * sizeof *item);
}

void runs_clear(struct runs *runs)
{
    while (runs->count)
        runs_remove(runs, runs->count - 1);
}

struct place place_among(const struct runs *others, const struct run *run, double step)
{
    struct place place = {};
    for (size_t i = 0; i < others->count; i++) {
        const struct run *other = others->items[i];
        if (other == run || !other->feasible || !run_covers(other, step))
            continue;
        place.peers++;
        place.ahead += run_is_ahead(other, run, step);
    }
    return place;
}
