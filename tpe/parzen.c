/* Kernels narrow as trials accumulate, but stay wide along any parameter on which the good trials
 * still disagree. That is also how the parameters that do not matter go on being varied. */
#include "tpe/parzen.h"

#include "core/memory.h"
#include "core/model/question.h"

#include <gsl/gsl_sort_double.h>
#include <sys/param.h>

enum { MOST_GOOD = 25, MOST_PENDING = 256 };

/* Counts and widths are given for this many trials, and change as these powers of the number. */
constexpr double usual_trials = 25;
constexpr double good_count = 3;
constexpr double good_growth = 1.5;
constexpr double width_decay = 0.85;
constexpr double choice_decay = 0.35;

/* A bad trial's weight is the cube of the share of trials that are no worse, which has this mean.
 * So a disaster repels the search, and a near miss hardly does. */
constexpr double mean_blame = 0.25;

/* The weight of the uniform component: of the mean good trial's, and of the mean bad trial's. */
constexpr double good_prior = 0.1;
constexpr double bad_prior = 3;

/* Trials that run side by side cannot build on each other, so each step has to go farther: kernels
 * widen by the root of their number, to this many times the usual width at most. */
constexpr double most_widening = 3;

/* Among more choices than this, the best one so far is hardly likely to be the best of all. So a
 * good trial speaks less for its choice, and a bad one less against the others, by these powers. */
constexpr double few_choices = 5;
constexpr double good_doubt = 0.25;
constexpr double bad_focus = 2;

struct bandwidth {
    double base;   /* on the unit scale */
    double spread; /* as a share of the good trials' deviation */
    double cell;   /* the least, as a share of the distance between levels */
    double choice; /* the chance that a choice is drawn afresh */
};

struct style {
    double rank_power; /* of a good trial's rank from the last, for its weight */
    struct bandwidth good, bad;
};

/* One objective calls for closing in on a point, and several for covering a front. */
static const struct style focused = {2, {0.056, 0.25, 0.6, 0.3}, {0.038, 0.5, 0.55, 0.19}};
static const struct style broad = {1, {0.056, 0.8, 0.6, 0.3}, {0.038, 0.5, 0.55, 0.19}};

static double choice_width(const struct parameter *parameter, double usual, bool is_good)
{
    double fewness = few_choices / parameter->levels;
    if (fewness >= 1)
        return usual;
    return is_good ? 1 - (1 - usual) * pow(fewness, good_doubt) : usual * pow(fewness, bad_focus);
}

static void set_widths(struct parzen *parzen, const struct style *style, double trials,
                       size_t pending)
{
    struct mixture *mixtures[] = {parzen->good, parzen->bad};
    const struct bandwidth *rules[] = {&style->good, &style->bad};
    const struct space *space = parzen->good->space;
    double narrowing = pow(trials / usual_trials, -width_decay);
    narrowing = fmax(narrowing, fmin(narrowing * sqrt((double)pending + 1), most_widening));
    double settling = pow(trials / usual_trials, -choice_decay);
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        double deviation = mixture_deviation(parzen->good, i);
        for (size_t k = 0; k < COUNT(mixtures); k++) {
            const struct bandwidth *rule = rules[k];
            mixtures[k]->widths[i] =
                parameter_is_ordered(parameter)
                    ? fmax(hypot(rule->base * narrowing, rule->spread * deviation),
                           rule->cell / parameter->levels)
                    : choice_width(parameter, fmin(rule->choice * settling, 1),
                                   mixtures[k] == parzen->good);
        }
    }
}

/* Together they weigh as one bad trial. */
static void add_pending(struct mixture *bad, const struct question *question, size_t count)
{
    AUTO_FREE double *unit = NEW(double, bad->space->count);
    for (size_t i = 0; i < count; i++) {
        point_to_unit(bad->space, question->pending[question->pending_count - 1 - i], unit);
        mixture_add(bad, unit, 1 / (double)count);
    }
}

/* `order` has the members from best to worst, and those from place `first` on are bad. */
static void add_bad(struct mixture *bad, const struct digest *digest, const double *losses,
                    const size_t *order, size_t first)
{
    for (size_t place = digest->count, rank = place - 1; place-- > first;) {
        rank = losses[order[place]] == losses[order[rank]] ? rank : place;
        double share = (double)(rank + 1) / (double)digest->count;
        mixture_add(bad, digest->members[order[place]]->unit, share * share * share / mean_blame);
    }
}

struct parzen *parzen_create(const struct question *question, const struct digest *digest,
                             const double *losses)
{
    const struct space *space = question->spec->space;
    size_t pending = MIN(question->pending_count, MOST_PENDING);
    const struct style *style = question->history->objective_count == 1 ? &focused : &broad;
    struct parzen *parzen = NEW(struct parzen, 1);
    struct mixture *good = parzen->good = mixture_create(space, MOST_GOOD + 1);
    struct mixture *bad = parzen->bad = mixture_create(space, digest->count + pending + 1);

    double wanted = ceil(good_count * pow((double)digest->count / usual_trials, good_growth));
    size_t count = (size_t)fmin(fmin(wanted, (double)digest->count), MOST_GOOD);
    AUTO_FREE size_t *order = NEW(size_t, digest->count);
    gsl_sort_index(order, losses, 1, digest->count);
    for (size_t rank = 0; rank < count && isfinite(losses[order[rank]]); rank++)
        mixture_add(good, digest->members[order[rank]]->unit,
                    pow((double)(count - rank), style->rank_power));
    add_bad(bad, digest, losses, order, good->count);
    mixture_add(good, nullptr,
                good->count ? good_prior * good->total_weight / (double)good->count : 1);
    mixture_add(bad, nullptr, bad_prior);
    add_pending(bad, question, pending);
    set_widths(parzen, style, (double)digest->age, pending);
    return parzen;
}

void parzen_destroy(struct parzen *parzen)
{
    if (!parzen)
        return;
    mixture_destroy(parzen->good);
    mixture_destroy(parzen->bad);
    free(parzen);
}

double parzen_promise(struct parzen *parzen, const double *unit)
{
    return mixture_log_density(parzen->good, unit) - mixture_log_density(parzen->bad, unit);
}
