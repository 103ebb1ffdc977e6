#include "core/model/regression.h"

#include "core/memory.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <string.h>

/* Choices beyond this many share their terms. */
enum { MOST_CHOICES = 32 };

constexpr double ridge = 0.3;
constexpr double curvature_scale = 0.5; /* a slope is likelier than a bend */

struct regression {
    const struct space *space;
    size_t term_count;
    double *coefficients, *terms;
};

static size_t terms_of(const struct parameter *parameter)
{
    return parameter_is_ordered(parameter) ? 2 : (size_t)fmin(parameter->levels, MOST_CHOICES);
}

static void write_terms(const struct regression *regression, const double *unit, double *terms)
{
    memset(terms, 0, regression->term_count * sizeof *terms);
    *terms++ = 1;
    for (size_t i = 0; i < regression->space->count; i++) {
        const struct parameter *parameter = &regression->space->parameters[i];
        if (!isnan(unit[i]) && parameter_is_ordered(parameter)) {
            double x = fmin(fmax(2 * unit[i] - 1, -2), 2);
            terms[0] = x;
            terms[1] = curvature_scale * (3 * x * x - 1);
        } else if (!isnan(unit[i])) {
            terms[(size_t)(unit[i] * parameter->levels) % MOST_CHOICES] = 1;
        }
        terms += terms_of(parameter);
    }
}

/* Writes the terms and the centred targets of the members that have one; returns how many. */
static size_t gather(const struct regression *regression, const struct digest *digest,
                     const double *targets, double *design, double *centred)
{
    size_t count = 0;
    double sum = 0;
    for (size_t i = 0; i < digest->count; i++) {
        if (!isfinite(targets[i]))
            continue;
        write_terms(regression, digest->members[i]->unit, design + count * regression->term_count);
        sum += centred[count++] = targets[i];
    }
    for (size_t i = 0; i < count; i++)
        centred[i] -= sum / (double)count;
    return count;
}

/* A draw from the posterior is the fit to noisy targets from a noisy prior: this sets the prior's
 * mean, and takes what it explains out of the targets. */
static void perturb(const gsl_matrix *design, double deviation, struct random *random,
                    gsl_vector *coefficients, gsl_vector *targets)
{
    for (size_t i = 0; i < coefficients->size; i++)
        coefficients->data[i] = deviation / sqrt(ridge) * random_normal(random);
    for (size_t i = 0; i < targets->size; i++)
        targets->data[i] += deviation * random_normal(random);
    gsl_blas_dgemv(CblasNoTrans, -1, design, coefficients, 1, targets);
}

/* In the dual form, whose size is the digest's however many terms there are. */
static void solve(const gsl_matrix *design, gsl_vector *targets, struct random *random,
                  gsl_vector *coefficients)
{
    size_t count = design->size1;
    AUTO_FREE double *room = xaligned(count * (count + 1), sizeof *room);
    gsl_matrix_view gram = gsl_matrix_view_array(room, count, count);
    gsl_vector_view duals = gsl_vector_view_array(room + count * count, count);
    gsl_matrix_set_identity(&gram.matrix);
    gsl_blas_dsyrk(CblasLower, CblasNoTrans, 1, design, ridge, &gram.matrix);
    gsl_linalg_cholesky_decomp1(&gram.matrix);
    gsl_linalg_cholesky_solve(&gram.matrix, targets, &duals.vector);
    if (random) {
        double misfit;
        gsl_blas_ddot(targets, &duals.vector, &misfit);
        perturb(design, sqrt(ridge * misfit / (double)count), random, coefficients, targets);
        gsl_linalg_cholesky_solve(&gram.matrix, targets, &duals.vector);
    }
    gsl_blas_dgemv(CblasTrans, 1, design, &duals.vector, 1, coefficients);
}

struct regression *regression_fit(const struct space *space, const struct digest *digest,
                                  const double *targets, struct random *random)
{
    size_t terms = 1;
    for (size_t i = 0; i < space->count; i++)
        terms += terms_of(&space->parameters[i]);
    struct regression *regression = NEW(struct regression, 1);
    *regression = (struct regression){space, terms, NEW(double, terms), NEW(double, terms)};

    AUTO_FREE double *rows = xaligned(digest->count * terms, sizeof *rows);
    AUTO_FREE double *centred = xaligned(digest->count, sizeof *centred);
    size_t count = gather(regression, digest, targets, rows, centred);
    if (count) {
        gsl_matrix_view design = gsl_matrix_view_array(rows, count, terms);
        gsl_vector_view right = gsl_vector_view_array(centred, count);
        gsl_vector_view coefficients = gsl_vector_view_array(regression->coefficients, terms);
        solve(&design.matrix, &right.vector, random, &coefficients.vector);
    }
    return regression;
}

void regression_destroy(struct regression *regression)
{
    if (!regression)
        return;
    free(regression->coefficients);
    free(regression->terms);
    free(regression);
}

double regression_predict(const struct regression *regression, const double *unit)
{
    write_terms(regression, unit, regression->terms);
    double sum = 0;
    for (size_t i = 0; i < regression->term_count; i++)
        sum += regression->coefficients[i] * regression->terms[i];
    return sum;
}
