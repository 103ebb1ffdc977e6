/* The two models err in different ways. The process is quick to see a trend, but takes a rough
 * surface for a smooth one; the estimator sees only ranks, and keeps to where good trials are
 * dense. So the estimator adds candidates and has a small say in which is taken. */
#include "daemon/search/auto.h"

#include "core/memory.h"
#include "core/model/standing.h"
#include "gp/gp.h"
#include "tpe/parzen.h"

enum { MOST_TRIALS = 128 };

static const double estimator_say = 0.25;

struct automatic {
    void *gp;
    struct digest *digest;
};

static void *create(const struct spec *spec)
{
    struct automatic *automatic = NEW(struct automatic, 1);
    *automatic = (struct automatic){sampler_gp.create(spec), digest_create(MOST_TRIALS)};
    return automatic;
}

static void destroy(void *state)
{
    struct automatic *automatic = state;
    sampler_gp.destroy(automatic->gp);
    digest_destroy(automatic->digest);
    free(automatic);
}

static void draw(void *parzen, struct random *random, double *point)
{
    mixture_draw(((struct parzen *)parzen)->good, random, point);
}

static double opinion(void *parzen, const double *unit)
{
    return estimator_say * parzen_promise(parzen, unit);
}

static void propose(void *state, const struct question *question, double *point)
{
    struct automatic *automatic = state;
    struct digest *digest = automatic->digest;
    digest_update(digest, question->history, question->history->count);
    AUTO_FREE double *losses = NEW(double, digest->count);
    struct random random = question_random(question);
    standing_merged(digest, question->history, &random, losses);
    struct parzen *parzen = parzen_create(question->spec->space, digest, losses, 0);
    gp_propose(automatic->gp, question, &(struct guide){draw, opinion, parzen}, point);
    parzen_destroy(parzen);
}

const struct sampler_type sampler_auto = {.create = create, .destroy = destroy, .propose = propose};
