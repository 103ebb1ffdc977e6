/* Which of a study's trials belong to a search of some other problem than today's.
 *
 * An update may move the optimum, and leave most trials crowded where it used to be. A model would
 * take that crowd for a search that has all but ended. Imported trials can be as lopsided. */
#pragma once

#include "core/model/walls.h"

/* A trial is outdated if it is stale, or stands before `start` in the history. */
struct era {
    const struct space *space;
    size_t start, stale_count;
    size_t past_outdated; /* the place after the last outdated trial; 0 if there is none */
    size_t infeasible_run;
    struct walls *walls;
};

struct era *era_create(const struct space *space);
void era_destroy(struct era *era);

/* Takes a history's trials in turn. */
void era_follow(struct era *era, const struct history *history, size_t index);

/* Whether a trial could not be one of today's: it lies outside the space, or never recorded the
 * metric of a constraint. */
bool era_is_stale(const struct history *history, const struct observation *trial);

/* Of outdated trials that lie close together, keeps the best. Once there are a few current results,
 * it also drops the stale ones that none of those beats: they set a mark that may be out of reach.
 * Returns how many trials are left. */
size_t era_thin(const struct era *era, const struct history *history,
                const struct observation **trials, size_t count);
