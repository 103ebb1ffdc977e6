/* The best trials make one density and the others a second. Candidates are drawn from the first,
 * and the one that it favours most over the second is proposed. Running trials count among the
 * others, which keeps proposals away from them. */
#include "tpe/tpe.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"
#include "tpe/mixture.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

enum { MOST_TRIALS = 384, MOST_GOOD = 25, CANDIDATES = 48 };

static const double good_share = 0.15;

static void *create(const struct spec *spec)
{
    return digest_create(MOST_TRIALS);
}

static void destroy(void *state)
{
    digest_destroy(state);
}

static void set_widths(struct mixture *mixture, size_t trials)
{
    for (size_t i = 0; i < mixture->space->count; i++) {
        const struct parameter *parameter = &mixture->space->parameters[i];
        mixture->widths[i] = parameter_is_ordered(parameter)
                                 ? fmax(0.5 / sqrt((double)trials + 1), 0.5 / parameter->levels)
                                 : 0.3;
    }
}

static void split(const struct digest *digest, double *losses, struct mixture *good,
                  struct mixture *bad)
{
    size_t count = (size_t)fmin(ceil(good_share * (double)digest->count), MOST_GOOD);
    size_t best[MOST_GOOD];
    gsl_sort_smallest_index(best, count, losses, 1, digest->count);
    for (size_t rank = 0; rank < count && isfinite(losses[best[rank]]); rank++) {
        mixture_add(good, digest->members[best[rank]]->unit, (double)(count - rank));
        losses[best[rank]] = NAN;
    }
    for (size_t i = 0; i < digest->count; i++)
        if (!isnan(losses[i]))
            mixture_add(bad, digest->members[i]->unit, 1);
    mixture_add(good, NULL, ((double)count + 1) / 2);
    mixture_add(bad, NULL, 1);
}

static void propose(void *state, const struct question *question, double *point)
{
    const struct space *space = question->spec->space;
    struct random random = question_random(question);
    struct digest *digest = state;
    digest_update(digest, question->history, question->history->count);
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_merged(digest, question->history, &random, losses);

    struct mixture *good = mixture_create(space, MOST_GOOD + 1);
    struct mixture *bad = mixture_create(space, digest->count + question->pending_count + 1);
    split(digest, losses, good, bad);
    AUTO_FREE double *unit = NEW(double, space->count);
    for (size_t i = 0; i < question->pending_count; i++) {
        point_to_unit(space, question->pending[i], unit);
        mixture_add(bad, unit, 1);
    }
    set_widths(good, digest->count);
    set_widths(bad, digest->count);

    AUTO_FREE double *candidate = NEW(double, space->count);
    double best = -INFINITY;
    point_draw(space, &random, point);
    for (int i = 0; i < CANDIDATES; i++) {
        mixture_draw(good, &random, candidate);
        point_to_unit(space, candidate, unit);
        double score = mixture_log_density(good, unit) - mixture_log_density(bad, unit);
        if (score > best && question_is_new(question, candidate)) {
            best = score;
            memcpy(point, candidate, space->count * sizeof *point);
        }
    }
    mixture_destroy(good);
    mixture_destroy(bad);
}

const struct sampler_type sampler_tpe = {.create = create, .destroy = destroy, .propose = propose};
