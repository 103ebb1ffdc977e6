/* The two models err in different ways. The process is quick to see a trend, but takes a rough
 * surface for a smooth one; the estimator sees only ranks, and keeps to where good trials are
 * dense. So the estimator adds candidates and has a small say in which is taken.
 *
 * With far more parameters than trials, the process cannot tell which of them matter. TPE need not
 * know, and takes over. */
#include "daemon/search/auto.h"

#include "core/memory.h"
#include "core/model/standing.h"
#include "gp/gp.h"
#include "tpe/parzen.h"
#include "tpe/tpe.h"

enum { MOST_TRIALS = 128, MOST_PARAMETERS_A_TRIAL = 2, FEW_PARAMETERS = 24, MOST_PARAMETERS = 256 };

constexpr double estimator_say = 0.12;

struct automatic {
    void *gp, *tpe;
    struct digest *digest;
};

static void *create(const struct spec *spec)
{
    struct automatic *automatic = NEW(struct automatic, 1);
    automatic->gp = sampler_gp.create(spec);
    automatic->tpe = sampler_tpe.create(spec);
    automatic->digest = digest_create_beside(MOST_TRIALS, gp_digest(automatic->gp));
    return automatic;
}

static void destroy(void *state)
{
    struct automatic *automatic = state;
    digest_destroy(automatic->digest);
    sampler_gp.destroy(automatic->gp);
    sampler_tpe.destroy(automatic->tpe);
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

static bool is_too_wide(size_t parameters, size_t trials)
{
    return parameters > MOST_PARAMETERS ||
           (parameters > FEW_PARAMETERS && parameters > MOST_PARAMETERS_A_TRIAL * trials);
}

static void propose(void *state, const struct question *question, double *point)
{
    struct automatic *automatic = state;
    const struct history *history = question->history;
    if (is_too_wide(history->space->count, history->count)) {
        sampler_tpe.propose(automatic->tpe, question, point);
        return;
    }
    struct digest *digest = automatic->digest;
    digest_update(digest, history, history->count);
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_merged(digest, history, losses);
    struct parzen *parzen = parzen_create(question, digest, losses);
    gp_propose(automatic->gp, question, &(struct guide){draw, opinion, parzen}, point);
    parzen_destroy(parzen);
}

const struct sampler_type sampler_auto = {.create = create, .destroy = destroy, .propose = propose};
