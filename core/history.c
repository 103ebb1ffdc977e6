#include "core/history.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>

/* Open addressing over the points' 64-bit hashes; 0 marks a free slot. */
struct point_set {
    size_t count, mask;
    uint64_t slots[];
};

enum { FIRST_SLOTS = 64 };

static struct point_set *set_create(size_t slots)
{
    struct point_set *set = xcalloc(1, sizeof *set + slots * sizeof *set->slots);
    set->mask = slots - 1;
    return set;
}

static uint64_t *slot_of(struct point_set *set, uint64_t hash)
{
    size_t i = hash >> 1 & set->mask;
    while (set->slots[i] && set->slots[i] != hash)
        i = (i + 1) & set->mask;
    return &set->slots[i];
}

static struct point_set *set_add(struct point_set *set, uint64_t hash)
{
    uint64_t *slot = slot_of(set, hash);
    set->count += !*slot;
    *slot = hash;
    if (2 * set->count <= set->mask)
        return set;
    struct point_set *larger = set_create(2 * (set->mask + 1));
    for (size_t i = 0; i <= set->mask; i++)
        if (set->slots[i])
            larger = set_add(larger, set->slots[i]);
    free(set);
    return larger;
}

struct history *history_create(const struct space *space, const struct goals *goals)
{
    struct history *history = NEW(struct history, 1);
    history->space = space;
    history->objective_count = goals->objective_count;
    history->constraint_count = goals->constraint_count;
    history->tried = set_create(FIRST_SLOTS);
    return history;
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < history->count; i++) {
        free(history->observations[i].point);
        curve_destroy(history->observations[i].curve);
    }
    free(history->observations);
    free(history->tried);
    free(history);
}

struct observation *history_append(struct history *history, const double *point, bool in_space)
{
    size_t dimensions = history->space->count;
    size_t width = 2 * dimensions + history->objective_count + history->constraint_count;
    double *row = NEW(double, width);
    memcpy(row, point, dimensions * sizeof *row);
    for (size_t i = 0; i < dimensions; i++)
        row[dimensions + i] = parameter_to_unit(&history->space->parameters[i], point[i]);
    for (size_t i = 2 * dimensions; i < width; i++)
        row[i] = NAN;
    if (in_space)
        history->tried = set_add(history->tried, space_hash(history->space, point) | 1);

    RESERVE(history->observations, history->capacity, history->count + 1);
    struct observation *observation = &history->observations[history->count];
    *observation = (struct observation){
        .trial = (int64_t)history->count++,
        .state = TRIAL_COMPLETE,
        .in_space = in_space,
        .step = NAN,
        .seconds = NAN,
        .point = row,
        .unit = row + dimensions,
        .losses = row + 2 * dimensions,
        .excess = row + 2 * dimensions + history->objective_count,
    };
    return observation;
}

void history_add_trial(struct history *history, const struct goals *goals,
                       const struct trial *trial)
{
    AUTO_FREE double *point = NEW(double, history->space->count);
    AUTO_JSON json_t *params = trial_params(trial);
    bool in_space = space_place(history->space, params, point);
    struct observation *observation = history_append(history, point, in_space);
    observation->trial = trial->number;
    /* That it was lost too often says nothing about its parameters. */
    observation->state = trial->was_given_up ? TRIAL_CANCELLED : trial->state;
    observation->is_imported = isnan(trial->started);
    observation->step = trial->step;
    observation->seconds = trial->seconds;
    if (trial->state != TRIAL_COMPLETE && trial->state != TRIAL_PRUNED)
        return;
    for (size_t i = 0; i < history->objective_count; i++)
        observation->losses[i] = goals_loss(goals, i, trial->metrics);
    for (size_t i = 0; i < history->constraint_count; i++)
        observation->excess[i] = goals_excess(goals, i, trial->metrics);
}

bool history_contains(const struct history *history, const double *point)
{
    return *slot_of(history->tried, space_hash(history->space, point) | 1);
}

size_t history_distinct(const struct history *history)
{
    return history->tried->count;
}
