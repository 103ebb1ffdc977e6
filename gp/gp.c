/* Only the kernels' parameters are kept between proposals. They are fitted at set lengths of the
 * history, to the trials up to there, so a fresh sampler arrives at the same ones. */
#include "gp/gp.h"

#include "core/memory.h"
#include "core/model/excursion.h"
#include "core/model/plateau.h"
#include "gp/acquisition.h"
#include "gp/detour.h"
#include "gp/inputs.h"

#include <sys/param.h>

enum { MOST_TRIALS = 300, MOST_FITTED_TRIALS = 160, FULLY_SERVED_OUTPUTS = 2 };

/* The kernels are fitted again when the history has grown by this share. */
constexpr double refit_growth = 0.1;

/* And after each of this many trials that follow outdated ones, however long the history is. */
enum { UNSETTLED_TRIALS = 20 };

struct gp {
    struct digest *digest, *fitted;
    struct hints *hints;
    struct kernel **kernels; /* one for each output */
    size_t output_count;
};

/* The work for each output goes about as the square of the trials, so many outputs get fewer. */
static struct digest *digest_for(const struct spec *spec, double most_trials)
{
    double share = sqrt(FULLY_SERVED_OUTPUTS / (double)goals_count(&spec->goals));
    return digest_create_for(spec->space, (size_t)(most_trials * fmin(share, 1)));
}

static void *create(const struct spec *spec)
{
    struct gp *gp = NEW(struct gp, 1);
    gp->output_count = goals_count(&spec->goals);
    gp->digest = digest_for(spec, MOST_TRIALS);
    gp->fitted = digest_for(spec, MOST_FITTED_TRIALS);
    gp->kernels = NEW(struct kernel *, gp->output_count);
    return gp;
}

static void destroy(void *state)
{
    struct gp *gp = state;
    for (size_t i = 0; i < gp->output_count; i++)
        kernel_destroy(gp->kernels[i]);
    free(gp->kernels);
    hints_destroy(gp->hints);
    digest_destroy(gp->digest);
    digest_destroy(gp->fitted);
    free(gp);
}

const struct digest *gp_digest(const void *state)
{
    return ((const struct gp *)state)->digest;
}

/* The last length at which a fit is due. The first is where a trial was not cancelled. */
static size_t fit_length(const struct history *history, const struct era *era)
{
    size_t next = 1, length;
    while (history->observations[next - 1].state == TRIAL_CANCELLED)
        next++;
    do {
        length = next;
        next += (size_t)fmax(refit_growth * (double)length, 1);
    } while (next <= history->count);
    size_t settled = era->past_outdated ? era->past_outdated + UNSETTLED_TRIALS : 0;
    return MAX(length, MIN(settled, history->count));
}

static void refit(struct gp *gp, const struct question *question, size_t length)
{
    digest_update(gp->fitted, question->history, length);
    struct surrogate *surrogate = surrogate_create(question, gp->hints, gp->fitted);
    surrogate_fit(surrogate, gp->kernels);
    surrogate_destroy(surrogate);
}

static void maximize(const struct gp *gp, const struct question *question,
                     const struct digest *digest, const struct guide *guide, double *point)
{
    struct surrogate *surrogate = surrogate_create(question, gp->hints, digest);
    surrogate_condition(surrogate, gp->kernels);
    acquisition_maximize(surrogate, question, guide, point);
    surrogate_destroy(surrogate);
}

void gp_propose(void *state, const struct question *question, const struct guide *guide,
                double *point)
{
    struct gp *gp = state;
    digest_update(gp->digest, question->history, question->history->count);
    if (plateau_propose(question, gp->digest, point))
        return;
    if (!gp->hints) {
        gp->hints = hints_create(question);
        for (size_t i = 0; i < gp->output_count; i++)
            gp->kernels[i] = hints_kernel(gp->hints, i);
    }
    size_t length = fit_length(question->history, gp->digest->era);
    if (length != gp->fitted->seen)
        refit(gp, question, length);

    struct excursion *excursion = excursion_create(question, gp->digest);
    struct detour *detour =
        excursion ? nullptr : detour_create(question, gp->digest, gp->kernels[0]);
    if (detour)
        maximize(gp, question, &detour->digest, &detour->guide, point);
    else if (!excursion)
        maximize(gp, question, gp->digest, guide, point);
    else if (!excursion_open(excursion, question, point))
        maximize(gp, question, &excursion->digest, &excursion->guide, point);
    walls_cross(gp->digest->era->walls, question, point);
    excursion_destroy(excursion);
    detour_destroy(detour);
}

static void propose(void *state, const struct question *question, double *point)
{
    gp_propose(state, question, nullptr, point);
}

const struct sampler_type sampler_gp = {.create = create, .destroy = destroy, .propose = propose};
