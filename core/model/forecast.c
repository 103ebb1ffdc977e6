/* Every finisher is an example of what a deficit at this step came to in the end. A small Gaussian
 * process regresses the final deficit on the present one, on its recent change and on the
 * parameters. Its prior is vague at early steps and sharp at late ones. Where curves mislead, the
 * slope comes out flat or negative, and surprises widen the error.
 *
 * Deficits are measured against those that are usual at their step, and grow only logarithmically
 * beyond that. So the objective's scale and offset do not matter, nor do a few diverged runs.
 * The figures were fitted to recorded training runs. */
#include "core/model/forecast.h"

#include <float.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_sort.h>
#include <math.h>

enum { MOST_EXAMPLES = 20 };

/* Deficits are linear up to these shares of the usual one, and their logarithm is capped. */
static const double linear_now = 0.31, linear_at_end = 0.24, largest_deficit = 6;

/* The rival's own progress says what is usual, with the weight of a few examples: for now, what it
 * has still to make; for the end, a share of all that it made after its first steps. */
static const double progress_examples = 4.5, first_steps = 0.05;
static const double least_left = 0.05, final_share = 0.1;

/* At the very start, this share of a deficit is expected to fade, and this share of its recent
 * growth to be noise. Both shrink to nothing by the end. */
static const double fading = 0.62, passing = 0.58;

/* Deviations: of the weights of a deficit and of its growth, and of the former between places. */
static const double deficit_doubt = 0.35, growth_doubt = 0.25, local_doubt = 0.45;

/* Deviations of what the parameters and chance add to the outcome, and how fast they decay. */
static const double local_effect = 6, local_decay = 3.2;
static const double noise = 2.2, noise_decay = 2.5;

/* The prior's idea of the error counts for this many examples. */
static const double prior_examples = 2;

/* Squared distances: across the whole range of all ordered parameters, and between categories. */
static const double ordered_distance = 3, category_distance = 0.3;

/* The rival, other finishers, and last the unfinished curve, whose outcome is set to 0. */
struct examples {
    const struct curve *curves[MOST_EXAMPLES];
    double deficits[MOST_EXAMPLES], growths[MOST_EXAMPLES], outcomes[MOST_EXAMPLES];
    size_t count;
};

static double square(double x)
{
    return x * x;
}

/* The median size of some gaps, drawn towards a guess. */
static double usual_size(const double *gaps, size_t count, double guess)
{
    double logarithms[MOST_EXAMPLES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (isnormal(gaps[i]))
            logarithms[kept++] = log(fabs(gaps[i]));
    if (!kept)
        return isnormal(guess) ? guess : DBL_MIN;
    gsl_sort(logarithms, 1, kept);
    double median = (logarithms[(kept - 1) / 2] + logarithms[kept / 2]) / 2;
    double pull = progress_examples / (progress_examples + (double)kept);
    return exp(isnormal(guess) ? median + pull * (log(guess) - median) : median);
}

static double compress(double gap, double scale)
{
    return isnan(gap) ? 0 : fmax(fmin(asinh(gap / scale), largest_deficit), -largest_deficit);
}

/* Returns the scale of the outcomes. */
static double measure(struct examples *examples, size_t objective)
{
    size_t finishers = examples->count - 1;
    const struct curve *rival = examples->curves[0], *own = examples->curves[finishers];
    double step = curve_last_step(own), earlier_step = fmax(step / 2, curve_first_step(own));
    double rival_now = curve_steady_at(rival, objective, step);
    double rival_earlier = curve_steady_at(rival, objective, earlier_step);
    double now[MOST_EXAMPLES] = {0}, earlier[MOST_EXAMPLES], final[MOST_EXAMPLES] = {0};
    for (size_t i = 0; i <= finishers; i++) {
        const struct curve *curve = examples->curves[i];
        now[i] = curve_steady_at(curve, objective, step) - rival_now;
        earlier[i] = curve_steady_at(curve, objective, earlier_step) - rival_earlier;
        if (i < finishers)
            final[i] = curve_last_loss(curve, objective) - curve_last_loss(rival, objective);
    }
    double progress = curve_swing(rival, objective, first_steps * own->spec->max_steps);
    double left = curve_swing(rival, objective, step) + least_left * progress;
    double scale_now = linear_now * usual_size(now, finishers, left);
    double scale = linear_at_end * usual_size(final, finishers, final_share * progress);
    for (size_t i = 0; i <= finishers; i++) {
        examples->deficits[i] = compress(now[i], scale_now);
        examples->growths[i] = examples->deficits[i] - compress(earlier[i], scale_now);
        examples->outcomes[i] = compress(final[i], scale);
    }
    return scale;
}

/* An inactive parameter is taken to be in the middle of its range, or a category of its own. */
static double similarity(const struct curve *first, const struct curve *second)
{
    const struct space *space = first->spec->space;
    double squares = 0, mismatches = 0;
    for (size_t i = 0; i < space->count; i++) {
        double a = first->unit[i], b = second->unit[i];
        if (parameter_is_ordered(&space->parameters[i]))
            squares += square((isnan(a) ? 0.5 : a) - (isnan(b) ? 0.5 : b));
        else if (a != b && !(isnan(a) && isnan(b)))
            mismatches++;
    }
    return exp(-ordered_distance * squares / (double)space->count - category_distance * mismatches);
}

static void write_covariances(const struct examples *examples, double age, double *covariances)
{
    double local = square(local_effect * exp(-local_decay * age));
    size_t count = examples->count;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            double deficits = examples->deficits[i] * examples->deficits[j];
            covariances[i * count + j] = covariances[j * count + i] =
                square(deficit_doubt) * deficits +
                square(growth_doubt) * examples->growths[i] * examples->growths[j] +
                (local + square(local_doubt) * deficits) *
                    similarity(examples->curves[i], examples->curves[j]);
        }
        covariances[i * count + i] += square(noise * exp(-noise_decay * age));
    }
}

/* Whitening turns each outcome into its surprise, given the outcomes before it. So the last is how
 * far a tie with the rival lies from what is expected. `age` runs from 0 to 1 along a curve. */
static struct forecast regress(const struct examples *examples, double age)
{
    size_t count = examples->count, own = count - 1;
    double covariances[MOST_EXAMPLES * MOST_EXAMPLES], surprises[MOST_EXAMPLES];
    write_covariances(examples, age, covariances);
    for (size_t i = 0; i < count; i++)
        surprises[i] =
            examples->outcomes[i] - examples->deficits[i] +
            (1 - age) * (fading * examples->deficits[i] + passing * examples->growths[i]);
    gsl_matrix_view factor = gsl_matrix_view_array(covariances, count, count);
    gsl_vector_view whitened = gsl_vector_view_array(surprises, count);
    gsl_linalg_cholesky_decomp1(&factor.matrix);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, &factor.matrix, &whitened.vector);

    /* The rival's own deficit is 0 by definition, so it is no example of the error. */
    double squares = prior_examples, deviation = covariances[count * count - 1];
    for (size_t i = 1; i < own; i++)
        squares += square(surprises[i]);
    return (struct forecast){
        .present = examples->deficits[own],
        .mean = -surprises[own] * deviation,
        .deviation = deviation * sqrt(squares / (prior_examples + (double)own - 1)),
    };
}

struct forecast forecast_make(const struct curve *curve, const struct curve *rival,
                              const struct curve *const *finishers, size_t count, size_t objective)
{
    double step = curve_last_step(curve);
    struct examples examples = {.curves = {rival}, .count = 1};
    for (size_t i = count; i-- && examples.count < MOST_EXAMPLES - 1;)
        if (finishers[i] != rival && curve_first_step(finishers[i]) <= step)
            examples.curves[examples.count++] = finishers[i];
    examples.curves[examples.count++] = curve;
    double scale = measure(&examples, objective);
    double age = sqrt(fmin(fmax(step / curve->spec->max_steps, 0), 1));
    struct forecast forecast = regress(&examples, age);
    forecast.scale = scale;
    return forecast;
}

double forecast_gap(const struct forecast *forecast, double deviations)
{
    return forecast->scale * sinh(forecast->mean + deviations * forecast->deviation);
}
