/* Candidates are drawn from the density of the good trials, and the most promising is proposed.
 *
 * Each study of `warm_start` has an estimator of its own, made once. It adds candidates and has a
 * say in the ranking, as far as it has foreseen which of this study's trials went well. */
#include "tpe/tpe.h"

#include "core/memory.h"
#include "core/model/bias.h"
#include "core/model/excursion.h"
#include "core/model/plateau.h"
#include "core/model/question.h"
#include "core/model/standing.h"
#include "tpe/parzen.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_TRIALS = 256, MOST_FORESEEN = 64, CANDIDATES = 48 };

/* Ratios of densities vary more than expected improvements do, so a bias must too. */
constexpr double bias_say = 2.5;

/* Earlier studies start with this many agreeing pairs of trials to their credit. */
static const struct agreement presumed = {.net = 5, .pairs = 5};
constexpr double mentor_half_life = 8; /* in trials */

struct mentor {
    struct parzen *parzen;
    double foreseen[MOST_FORESEEN]; /* the promise that it gave this study's first trials */
    double trust;
};

struct tpe {
    struct digest *digest;
    struct mentor *mentors;
    size_t mentor_count, foreseen_count;
};

static void *create(const struct spec *spec)
{
    struct tpe *tpe = NEW(struct tpe, 1);
    tpe->digest = digest_create_for(spec->space, MOST_TRIALS);
    return tpe;
}

static void destroy(void *state)
{
    struct tpe *tpe = state;
    for (size_t i = 0; i < tpe->mentor_count; i++)
        parzen_destroy(tpe->mentors[i].parzen);
    free(tpe->mentors);
    digest_destroy(tpe->digest);
    free(tpe);
}

static void create_mentors(struct tpe *tpe, const struct question *question)
{
    tpe->mentors = NEW(struct mentor, question->related_count);
    for (size_t i = 0; i < question->related_count; i++) {
        const struct history *history = question->related[i];
        struct digest *digest = digest_create(MOST_TRIALS);
        digest_update(digest, history, history->count);
        AUTO_FREE double *losses = NEW(double, digest->count);
        standing_merged(digest, history, losses);
        if (digest->count > 1)
            tpe->mentors[tpe->mentor_count++].parzen = parzen_create(
                &(struct question){.spec = question->spec, .history = history}, digest, losses);
        digest_destroy(digest);
    }
}

/* The digest's members among the first trials of the history, by their place in it. */
static size_t find_foreseen(const struct digest *digest, const struct history *history,
                            size_t *places)
{
    size_t count = 0;
    for (; count < digest->count && digest->members[count] - history->observations < MOST_FORESEEN;
         count++)
        places[count] = (size_t)(digest->members[count] - history->observations);
    return count;
}

/* By the time that the digest begins to leave trials out, the study stands on its own. */
static void weigh_mentors(struct tpe *tpe, const struct history *history)
{
    const struct digest *digest = tpe->digest;
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_merged(digest, history, losses);
    double fading = 1 / (1 + (double)digest->count / mentor_half_life);
    size_t places[MOST_FORESEEN], count = find_foreseen(digest, history, places);
    size_t first = MIN(history->count, MOST_FORESEEN);
    for (size_t i = 0; i < tpe->mentor_count; i++) {
        struct mentor *mentor = &tpe->mentors[i];
        mentor->trust = 0;
        if (digest->seen > MOST_TRIALS)
            continue;
        for (size_t k = tpe->foreseen_count; k < first; k++)
            mentor->foreseen[k] = parzen_promise(mentor->parzen, history->observations[k].unit);
        double promises[MOST_FORESEEN];
        for (size_t k = 0; k < count; k++)
            promises[k] = mentor->foreseen[places[k]];
        double agreement = fmax(rank_agreement(promises, losses, count, presumed), 0);
        mentor->trust = fading * agreement / (double)tpe->mentor_count;
    }
    tpe->foreseen_count = first;
}

static const struct parzen *pick_source(const struct tpe *tpe, const struct parzen *own,
                                        struct random *random)
{
    double left = random_unit(random);
    for (size_t i = 0; i < tpe->mentor_count; i++)
        if ((left -= tpe->mentors[i].trust) < 0)
            return tpe->mentors[i].parzen;
    return own;
}

static double promise(const struct tpe *tpe, struct parzen *own, const double *unit)
{
    double sum = parzen_promise(own, unit);
    for (size_t i = 0; i < tpe->mentor_count; i++)
        if (tpe->mentors[i].trust)
            sum += tpe->mentors[i].trust * parzen_promise(tpe->mentors[i].parzen, unit);
    return sum;
}

static struct parzen *estimate(const struct question *question, const struct digest *digest)
{
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_merged(digest, question->history, losses);
    return parzen_create(question, digest, losses);
}

/* `excursion` may be nullptr. */
static void pick_candidate(const struct tpe *tpe, const struct question *question,
                           const struct excursion *excursion, double *point)
{
    const struct space *space = question->spec->space;
    const struct digest *digest = excursion ? &excursion->digest : tpe->digest;
    struct random random = question_random(question);
    struct parzen *own = estimate(question, digest);
    struct bias *bias = bias_create(question, digest);

    AUTO_FREE double *candidate = NEW(double, space->count);
    AUTO_FREE double *unit = NEW(double, space->count);
    double best = -INFINITY;
    point_draw(space, &random, point);
    for (int i = 0; i < CANDIDATES; i++) {
        mixture_draw(pick_source(tpe, own, &random)->good, &random, candidate);
        if (excursion)
            space_pin(space, excursion->pins, candidate);
        point_to_unit(space, candidate, unit);
        double score = promise(tpe, own, unit) + bias_say * bias_at(bias, unit);
        if (score > best && question_is_new(question, candidate)) {
            best = score;
            memcpy(point, candidate, space->count * sizeof *point);
        }
    }
    bias_destroy(bias);
    parzen_destroy(own);
}

static void propose(void *state, const struct question *question, double *point)
{
    struct tpe *tpe = state;
    digest_update(tpe->digest, question->history, question->history->count);
    if (plateau_propose(question, tpe->digest, point))
        return;
    if (!tpe->mentors)
        create_mentors(tpe, question);
    if (tpe->mentor_count)
        weigh_mentors(tpe, question->history);
    struct excursion *excursion = excursion_create(question, tpe->digest);
    if (!excursion_open(excursion, question, point))
        pick_candidate(tpe, question, excursion, point);
    walls_cross(tpe->digest->era->walls, question, point);
    excursion_destroy(excursion);
}

const struct sampler_type sampler_tpe = {.create = create, .destroy = destroy, .propose = propose};
