#include "daemon/search/precedents.h"

#include "core/memory.h"

#include <math.h>

/* A finisher is kept, however old, until this many others beat it. */
enum { ELITE = 8 };

struct lesson {
    double traits[TRAITS];
    struct outlook *outlook; /* nullptr until it is asked for */
};

void precedents_init(struct precedents *precedents, const struct spec *spec, bool forecasts)
{
    precedents->spec = spec;
    precedents->lessons = forecasts ? NEW(struct lesson, spec->goals.objective_count) : nullptr;
}

static void drop_outlooks(struct precedents *precedents)
{
    for (size_t i = 0; precedents->lessons && i < precedents->spec->goals.objective_count; i++) {
        outlook_destroy(precedents->lessons[i].outlook);
        precedents->lessons[i].outlook = nullptr;
    }
}

void precedents_clear(struct precedents *precedents)
{
    drop_outlooks(precedents);
    free(precedents->lessons);
    runs_clear(&precedents->recent);
    runs_clear(&precedents->finishers);
}

/* The oldest that is not of the elite or, if all are, the one most often beaten. */
static size_t least_useful(const struct runs *finishers)
{
    size_t choice = 0, most = 0;
    for (size_t i = 0; i < finishers->count && most < ELITE; i++) {
        size_t beaten_by = place_among(finishers, finishers->items[i], INFINITY).ahead;
        if (beaten_by > most) {
            most = beaten_by;
            choice = i;
        }
    }
    return choice;
}

static struct examples examples_of(const struct precedents *precedents)
{
    struct examples examples = {.finisher_count = precedents->finishers.count};
    for (size_t i = 0; i < precedents->finishers.count; i++)
        examples.curves[examples.count++] = precedents->finishers.items[i]->curve;
    for (size_t i = precedents->recent.count; i-- && examples.count < MOST_EXAMPLES;)
        if (precedents->recent.items[i]->state == TRIAL_PRUNED)
            examples.curves[examples.count++] = precedents->recent.items[i]->curve;
    return examples;
}

void precedents_learn(struct precedents *precedents, struct run *run)
{
    struct runs *finishers = &precedents->finishers;
    if (run->state == TRIAL_COMPLETE && run->feasible) {
        if (finishers->count == MOST_FINISHERS)
            runs_remove(finishers, least_useful(finishers));
        runs_add(finishers, run);
    }
    drop_outlooks(precedents);
    size_t due = outlook_last_fit((size_t)run->trial + 1);
    if (!precedents->lessons || !finishers->count || !run_has_result(run) ||
        due <= precedents->fitted)
        return;
    precedents->fitted = due;
    struct examples examples = examples_of(precedents);
    for (size_t i = 0; i < precedents->spec->goals.objective_count; i++)
        outlook_fit(&examples, i, precedents->lessons[i].traits);
}

const struct outlook *precedents_outlook(struct precedents *precedents, size_t objective)
{
    struct lesson *lesson = &precedents->lessons[objective];
    if (!lesson->outlook) {
        struct examples examples = examples_of(precedents);
        lesson->outlook = outlook_create(&examples, objective, lesson->traits);
    }
    return lesson->outlook;
}
