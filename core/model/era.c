#include "core/model/era.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"

#include <sys/param.h>

/* So many results in a row that break a constraint were not aiming at it. The latest of them may
 * be closing in on it, and stay current. */
enum { LONG_RUN = 25, LATEST_OF_RUN = 5 };

/* Until there are this many current results, the stale ones show the way. */
enum { TELLING_RESULTS = 3 };

struct era *era_create(const struct space *space)
{
    struct era *era = NEW(struct era, 1);
    *era = (struct era){.space = space, .walls = walls_create(space)};
    return era;
}

void era_destroy(struct era *era)
{
    if (!era)
        return;
    walls_destroy(era->walls);
    free(era);
}

static bool lacks_constraint(const struct history *history, const struct observation *trial)
{
    return isinf(standing_violation(history, trial));
}

bool era_is_stale(const struct history *history, const struct observation *trial)
{
    return !trial->in_space || lacks_constraint(history, trial);
}

void era_follow(struct era *era, const struct history *history, size_t index)
{
    const struct observation *trial = &history->observations[index];
    if (walls_follow(era->walls, trial, trial->trial < history->space_since) ||
        lacks_constraint(history, trial))
        era->start = index + 1;
    if (era_is_stale(history, trial)) {
        era->stale_count++;
        era->past_outdated = index + 1;
    } else if (trial->state == TRIAL_COMPLETE) {
        era->infeasible_run = standing_violation(history, trial) ? era->infeasible_run + 1 : 0;
        if (era->infeasible_run >= LONG_RUN)
            era->start = MAX(era->start, index + 1 - LATEST_OF_RUN);
    }
    era->past_outdated = MAX(era->past_outdated, era->start);
}

/* Trials that did not fail. */
struct results {
    const struct observation **trials;
    size_t count;
};

static bool is_outdated(const struct era *era, const struct history *history,
                        const struct observation *trial)
{
    return trial < history->observations + era->start || era_is_stale(history, trial);
}

static bool has_better_neighbour(const struct history *history, const struct observation *trial,
                                 const struct results *others)
{
    for (size_t i = 0; i < others->count; i++) {
        const struct observation *other = others->trials[i];
        if (other->state == TRIAL_COMPLETE &&
            (trial->state == TRIAL_PRUNED || standing_dominates(history, other, trial)) &&
            units_lie_within(history->space, trial->unit, other->unit, 1))
            return true;
    }
    return false;
}

static bool is_out_of_reach(const struct history *history, const struct observation *trial,
                            const struct results *current)
{
    if (current->count < TELLING_RESULTS || !era_is_stale(history, trial))
        return false;
    for (size_t i = 0; i < current->count; i++)
        if (!standing_violation(history, current->trials[i]) &&
            losses_dominate(current->trials[i]->losses, trial->losses, history->objective_count))
            return false;
    return true;
}

size_t era_thin(const struct era *era, const struct history *history,
                const struct observation **trials, size_t count)
{
    AUTO_FREE const struct observation **room = NEW(const struct observation *, 2 * count);
    struct results outdated = {room, 0}, current = {room + count, 0};
    for (size_t i = 0; i < count; i++) {
        struct results *results = is_outdated(era, history, trials[i]) ? &outdated : &current;
        if (trials[i]->state != TRIAL_FAILED)
            results->trials[results->count++] = trials[i];
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (trials[i]->state == TRIAL_FAILED || !is_outdated(era, history, trials[i]) ||
            !(is_out_of_reach(history, trials[i], &current) ||
              has_better_neighbour(history, trials[i], &outdated)))
            trials[kept++] = trials[i];
    return kept;
}
