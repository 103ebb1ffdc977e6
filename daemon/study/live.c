#include "daemon/study/live.h"

#include "core/clock.h"
#include "core/memory.h"

#include <string.h>

static int by_number(const void *number, const void *item)
{
    int64_t a = *(const int64_t *)number, b = ((const struct live_trial *)item)->number;
    return (a > b) - (a < b);
}

struct live_trial *live_find(const struct live_trials *live, int64_t number)
{
    return live->count ? bsearch(&number, live->items, live->count, sizeof *live->items, by_number)
                       : nullptr;
}

struct live_trial *live_find_token(const struct live_trials *live, const char *token)
{
    for (size_t i = 0; i < live->count; i++)
        if (live->items[i].token && strcmp(live->items[i].token, token) == 0)
            return &live->items[i];
    return nullptr;
}

struct live_trial *live_next_queued(const struct live_trials *live)
{
    for (size_t i = 0; i < live->count; i++)
        if (live->items[i].state == TRIAL_QUEUED && !live->items[i].is_taken)
            return &live->items[i];
    return nullptr;
}

static void place(struct live_trial *item, const struct space *space)
{
    item->point = xrealloc(item->point, space->count, sizeof *item->point);
    item->in_space = space_place(space, item->params, item->point);
}

static void clear(struct live_trial *item)
{
    json_decref(item->params);
    free(item->point);
    free(item->token);
}

void live_track(struct live_trials *live, const struct space *space, const struct trial *trial)
{
    struct live_trial *item = live_find(live, trial->number);
    if (trial_is_finished(trial->state)) {
        if (item) {
            clear(item);
            memmove(item, item + 1, (live->items + --live->count - item) * sizeof *item);
        }
        return;
    }
    if (!item) {
        /* A trial that is new to the list is the study's newest. */
        RESERVE(live->items, live->capacity, live->count + 1);
        item = &live->items[live->count++];
        *item = (struct live_trial){.number = trial->number, .params = trial_params(trial)};
        place(item, space);
    }
    free(item->token);
    item->token = xstrdup(trial->token);
    item->state = trial->state;
    item->heard = clock_steady();
}

void live_place(struct live_trials *live, const struct space *space)
{
    for (size_t i = 0; i < live->count; i++)
        place(&live->items[i], space);
}

void live_clear(struct live_trials *live)
{
    for (size_t i = 0; i < live->count; i++)
        clear(&live->items[i]);
    free(live->items);
    *live = (struct live_trials){};
}
