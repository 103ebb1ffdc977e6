#include "client/scores.h"

#include "client/pages.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

/* An axis ends this many times as far from the best as the median is, so that a diverged trial
 * does not flatten the rest. */
constexpr double reach = 5;

void scores_clear(struct scores *scores)
{
    free(scores->points);
    json_decref(scores->query);
    json_decref(scores->unfinished);
}

static void take(struct scores *scores, const json_t *trial)
{
    const char *state = string_at(trial, "state");
    const json_t *value = json_object_get(trial, "value");
    if (strcmp(state, "running") == 0 || strcmp(state, "queued") == 0)
        json_array_append(scores->unfinished, json_object_get(trial, "trial"));
    if (strcmp(state, "complete") != 0 || json_is_false(json_object_get(trial, "feasible")))
        return;
    RESERVE(scores->points, scores->capacity, scores->count + 1);
    scores->points[scores->count++] =
        json_is_array(value) ? (struct point){json_number_value(json_array_get(value, 0)),
                                              json_number_value(json_array_get(value, 1))}
                             : (struct point){number_at(trial, "trial"), json_number_value(value)};
}

static void take_page(void *scores, json_t *page)
{
    for (size_t i = 0; i < json_array_size(page); i++)
        take(scores, json_array_get(page, i));
}

static bool revisit_unfinished(struct scores *scores, struct client *client, struct error *error)
{
    for (size_t left = json_array_size(scores->unfinished); left; left--) {
        json_int_t number = json_integer_value(json_array_get(scores->unfinished, 0));
        AUTO_JSON json_t *trial = client_call_trial(client, "trial.get", number, error);
        if (!trial)
            return false;
        json_array_remove(scores->unfinished, 0);
        take(scores, trial);
    }
    return true;
}

bool scores_update(struct scores *scores, struct client *client, struct error *error)
{
    if (!scores->query) {
        scores->query = pages_query("state value feasible");
        scores->unfinished = json_array();
    }
    return revisit_unfinished(scores, client, error) &&
           pages_each(client, scores->query, take_page, scores, error);
}

static int by_x(const void *a, const void *b)
{
    double first = ((const struct point *)a)->x, second = ((const struct point *)b)->x;
    return (first > second) - (first < second);
}

static int by_number(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The ends of an objective's axis. It sorts `values`. */
static void frame_values(double *values, size_t count, bool maximize, double *low, double *high)
{
    qsort(values, count, sizeof *values, by_number);
    *low = values[0];
    *high = values[count - 1];
    double best = maximize ? *high : *low, median = values[(count - maximize) / 2];
    if (median != best) {
        *low = fmax(*low, best - reach * fabs(median - best));
        *high = fmin(*high, best + reach * fabs(median - best));
    }
}

static void frame(const struct scores *scores, struct plot *plot)
{
    const struct objective *objectives = scores->goals->objectives;
    bool is_pareto = scores->goals->objective_count > 1;
    AUTO_FREE double *values = NEW(double, scores->count);
    for (size_t i = 0; i < scores->count; i++)
        values[i] = scores->points[i].y;
    frame_values(values, scores->count, objectives[is_pareto].maximize, &plot->low.y,
                 &plot->high.y);
    plot->high.x = number_at(scores->query, "after");
    if (!is_pareto)
        return;
    for (size_t i = 0; i < scores->count; i++)
        values[i] = scores->points[i].x;
    frame_values(values, scores->count, objectives[0].maximize, &plot->low.x, &plot->high.x);
    plot->holds_leftwards = objectives[0].maximize;
    /* The whole front is shown, however far its ends lie from the rest. */
    for (const struct point *step = plot->steps; step < plot->steps + plot->step_count; step++) {
        plot->low = (struct point){fmin(plot->low.x, step->x), fmin(plot->low.y, step->y)};
        plot->high = (struct point){fmax(plot->high.x, step->x), fmax(plot->high.y, step->y)};
    }
}

/* The points whose y beats all that have a better x, in order of x. For one objective, where an
 * earlier trial has the better x, that is the best so far. */
static size_t find_records(const struct scores *scores, struct point *records)
{
    const struct objective *objectives = scores->goals->objectives;
    bool is_pareto = scores->goals->objective_count > 1;
    double sign = objectives[is_pareto].maximize ? -1 : 1;
    size_t count = 0;
    for (size_t i = 0; i < scores->count; i++) {
        struct point point =
            scores->points[is_pareto && objectives[0].maximize ? scores->count - 1 - i : i];
        if (!count || sign * point.y < sign * records[count - 1].y)
            records[count++] = point;
    }
    qsort(records, count, sizeof *records, by_x);
    return count;
}

void text_add_scores(struct text *text, struct scores *scores, const struct terminal *terminal,
                     int rows)
{
    if (scores->count < 2)
        return;
    qsort(scores->points, scores->count, sizeof *scores->points, by_x);
    const struct objective *objectives = scores->goals->objectives;
    bool is_pareto = scores->goals->objective_count > 1;
    AUTO_FREE struct point *records = NEW(struct point, scores->count);
    AUTO_FREE char *title = xasprintf("%s by %s", objectives[is_pareto].metric,
                                      is_pareto ? objectives[0].metric : "trial");
    struct plot plot = {.dots = scores->points,
                        .dot_count = scores->count,
                        .steps = records,
                        .step_count = find_records(scores, records),
                        .x_title = title};
    frame(scores, &plot);
    text_add_plot(text, &plot, terminal, rows);
}
