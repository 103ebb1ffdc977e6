#include "core/report.h"

#include "core/memory.h"

#include <inttypes.h>
#include <math.h>

/* Fractional steps are often sums, perhaps in single precision. */
constexpr double rounding = 1e-6;

void report_clear(struct report *report)
{
    json_decref(report->metrics);
    free(report->line);
    *report = (struct report){};
}

bool report_step_is_sound(double step, double previous, int64_t count, double max_steps,
                          struct error *error)
{
    if (step < previous)
        return fail(error, "reported step %g after step %g", step, previous);
    if (!max_steps)
        return true;
    if (step > max_steps * (1 + rounding))
        return fail(error, "reported step %g, past max_steps (%g); set that to a trial's last step",
                    step, max_steps);
    /* Many programs evaluate once more at their last step, and some count steps from 0. */
    bool is_at_end = step >= max_steps - 1 && step > max_steps / 2;
    return step != previous || (double)count <= max_steps || is_at_end ||
           fail(error,
                "made more reports than max_steps (%g) allows: number %" PRId64 ", at step %g",
                max_steps, count, step);
}

static size_t leading_objective(const struct goals *goals)
{
    for (size_t i = 0; i < goals->objective_count; i++)
        if (goals->objectives[i].take_best)
            return i;
    return 0;
}

void reduction_add(struct reduction *reduction, const struct report *report)
{
    const struct goals *goals = reduction->goals;
    struct report *latest = &reduction->latest, *best = &reduction->best;
    if (!latest->metrics)
        *latest = (struct report){.step = report->step, .metrics = json_object()};
    json_object_update(latest->metrics, report->metrics);

    size_t leader = leading_objective(goals);
    if (!json_object_get(report->metrics, goals->objectives[leader].metric))
        return;
    latest->step = report->step;
    free(latest->line);
    latest->line = xstrdup(report->line);

    double loss = goals_loss(goals, leader, report->metrics);
    if (goals->objectives[leader].take_best && !isnan(loss) &&
        !(goals_loss(goals, leader, best->metrics) <= loss)) {
        report_clear(best);
        *best = (struct report){latest->step, json_copy(latest->metrics), xstrdup(latest->line)};
    }
}

struct report reduction_finish(struct reduction *reduction)
{
    struct report result = reduction->latest;
    if (reduction->best.metrics) {
        json_object_update_missing(reduction->best.metrics, result.metrics);
        report_clear(&result);
        result = reduction->best;
    }
    *reduction = (struct reduction){.goals = reduction->goals};
    if (!result.metrics)
        result.step = NAN;
    return result;
}
