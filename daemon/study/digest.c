#include "daemon/study/digest.h"

#include "store/trials.h"

enum { BEST_KEPT = 100 };

void digest_add(struct history *history, const struct spec *spec, const struct trial *trial)
{
    struct trial seen = *trial;
    /* That it was lost too often says nothing about its parameters. */
    if (trial->state == TRIAL_FAILED && trial->lost > spec->retries)
        seen.state = TRIAL_CANCELLED;
    history_add_trial(history, &spec->goals, &seen);
}

void digest_load(struct history *history, struct store *store, int64_t study,
                 const struct spec *spec, int64_t latest)
{
    struct trials trials = {0};
    store_digest(store, study, BEST_KEPT, latest, &trials);
    for (size_t i = 0; i < trials.count; i++)
        digest_add(history, spec, trials.items[i]);
    trials_clear(&trials);
}
