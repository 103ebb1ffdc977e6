#include "daemon/search/search.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "daemon/search/auto.h"
#include "daemon/search/baselines.h"
#include "daemon/search/fresh_start.h"
#include "daemon/search/grid.h"
#include "daemon/search/linear.h"
#include "daemon/search/opening.h"
#include "gp/gp.h"
#include "tpe/tpe.h"

enum { OPENING_BITS = 8, REDRAWS = 32 };

static const struct entry {
    const struct sampler_type *type;
    size_t opening;         /* the trials that are spread out before a model takes over */
    size_t warm_opening;    /* the same with `warm_start` */
    size_t guessed_opening; /* the same with the user's defaults */
    bool may_repeat;
} samplers[SAMPLER_KINDS] = {
    [SAMPLER_AUTO] = {&sampler_auto, .opening = 3, .warm_opening = 2, .guessed_opening = 2},
    [SAMPLER_TPE] = {&sampler_tpe, .opening = 4, .warm_opening = 5, .guessed_opening = 2},
    [SAMPLER_GP] = {&sampler_gp, .opening = 3, .warm_opening = 2, .guessed_opening = 2},
    [SAMPLER_LINEAR] = {&sampler_linear, .opening = 5, .warm_opening = 5, .guessed_opening = 5},
    [SAMPLER_RANDOM] = {.type = &sampler_random, .may_repeat = true},
    [SAMPLER_SOBOL] = {.type = &sampler_sobol},
    [SAMPLER_GRID] = {.type = &sampler_grid},
    [SAMPLER_MANUAL] = {.type = &sampler_manual, .may_repeat = true},
};

struct search {
    const struct entry *sampler;
    void *state;
    struct sobol *sobol;
    struct fresh_starts *fresh_starts; /* nullptr without a model */
};

struct search *search_create(const struct spec *spec)
{
    struct search *search = NEW(struct search, 1);
    search->sampler = &samplers[spec->sampler];
    if (search->sampler->type->create)
        search->state = search->sampler->type->create(spec);
    if (search->sampler->opening)
        search->fresh_starts = fresh_starts_create(search->sampler->type, spec);
    search->sobol = sobol_create(spec->space->count, OPENING_BITS);
    return search;
}

void search_destroy(struct search *search)
{
    if (!search)
        return;
    if (search->sampler->type->destroy)
        search->sampler->type->destroy(search->state);
    fresh_starts_destroy(search->fresh_starts);
    sobol_destroy(search->sobol);
    free(search);
}

bool search_reads_history(const struct spec *spec)
{
    return !samplers[spec->sampler].may_repeat;
}

static void make_new(const struct question *question, double *point)
{
    struct random random = random_stream(~(uint64_t)question->seed, (uint64_t)question->trial);
    for (int i = 0; i < REDRAWS && !question_is_new(question, point); i++)
        point_draw(question->spec->space, &random, point);
    grid_skip_to_new(question, point);
}

static size_t opening_length(const struct entry *sampler, const struct question *question,
                             bool is_guessed)
{
    if (question->related_count)
        return sampler->warm_opening;
    return is_guessed ? sampler->guessed_opening : sampler->opening;
}

void search_propose(struct search *search, const struct question *question, double *point)
{
    bool may_repeat = search->sampler->may_repeat;
    bool is_guessed = question_guess(question, point);
    if (is_guessed && (may_repeat ? question->trial == 0 : question_is_new(question, point)))
        return;
    size_t opening = opening_length(search->sampler, question, is_guessed);
    if (!opening || !(opening_propose(search->sobol, opening, question, point) ||
                      fresh_starts_propose(search->fresh_starts, question, point)))
        search->sampler->type->propose(search->state, question, point);
    if (!may_repeat)
        make_new(question, point);
}
