/* A pending point is believed to turn out just as predicted. That is a whitened target of zero: it
 * leaves the mean alone, and takes away the uncertainty around the point. */
#include "gp/posterior.h"

#include "core/memory.h"
#include "core/model/vector.h"

#include <assert.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* As a share of a point's variance. Rounding errors are far smaller, so Cholesky cannot fail. */
constexpr double jitter = 1e-10;

/* The scale's prior is worth this many results, that would put it at `usual_scale`. */
constexpr double scale_confidence = 2;
constexpr double usual_scale = 0.5;

static size_t row_width(const struct kernel *kernel)
{
    return kernel->axis_count + kernel->feature_count;
}

struct posterior *posterior_create(const struct kernel *kernel, const struct evidence *evidence)
{
    size_t count = evidence->count + evidence->pending_count, width = row_width(kernel);
    size_t stride = PADDED(count, double);
    assert(evidence->count > 0);
    struct posterior *posterior = NEW(struct posterior, 1);
    *posterior = (struct posterior){
        .kernel = kernel,
        .evidence = *evidence,
        .rows = xmemdup(evidence->rows, count * width * sizeof(double)),
        .points = {xaligned(width * stride, sizeof(double)), count, stride},
        .factor = xaligned(count * stride, sizeof(double)),
        .decay = xaligned(count * stride, sizeof(double)),
        .whitened = xaligned(stride, sizeof(double)),
        .weights = xaligned(stride, sizeof(double)),
    };

    posterior_refresh(posterior);
    return posterior;
}

void posterior_destroy(struct posterior *posterior)
{
    if (!posterior)
        return;
    free(posterior->rows);
    free(posterior->points.values);
    free(posterior->factor);
    free(posterior->decay);
    free(posterior->whitened);
    free(posterior->weights);
    free(posterior);
}

static gsl_matrix_view view(const struct posterior *posterior, double *values, size_t rows)
{
    return gsl_matrix_view_array_with_tda(values, rows, posterior->points.count,
                                          posterior->points.stride);
}

static void place_points(struct posterior *posterior)
{
    const struct columns *points = &posterior->points;
    size_t width = row_width(posterior->kernel);
    for (size_t i = 0; i < points->count; i++) {
        double *row = posterior->rows + i * width;
        shear_apply(&posterior->kernel->shear, posterior->evidence.rows + i * width, row);
        for (size_t j = 0; j < width; j++)
            points->values[j * points->stride + i] = row[j];
    }
}

void posterior_refresh(struct posterior *posterior)
{
    const struct kernel *kernel = posterior->kernel;
    const struct evidence *evidence = &posterior->evidence;
    size_t count = posterior->points.count, stride = posterior->points.stride;
    place_points(posterior);
    for (size_t i = 0; i < count; i++) {
        double *covariances = posterior->factor + i * stride;
        kernel_row(kernel, &posterior->points, i + 1, posterior->rows + i * row_width(kernel),
                   covariances, posterior->decay + i * stride);
        covariances[i] += kernel->noise + jitter * covariances[i];
        if (evidence->doubts && i < evidence->count)
            covariances[i] += evidence->doubts[i];
    }
    gsl_matrix_view factor = view(posterior, posterior->factor, count);
    int status = gsl_linalg_cholesky_decomp1(&factor.matrix);
    assert(status == 0);

    int known = (int)evidence->count;
    memcpy(posterior->whitened, evidence->targets, known * sizeof(double));
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, known, posterior->factor,
                (int)stride, posterior->whitened, 1);
    memcpy(posterior->weights, posterior->whitened, known * sizeof(double));
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, known, posterior->factor,
                (int)stride, posterior->weights, 1);
    double misfit = cblas_ddot(known, posterior->whitened, 1, posterior->whitened, 1);
    posterior->scale = (misfit + scale_confidence * usual_scale) / (known + scale_confidence);
}

/* Shears a row into `moved`, which starts as its copy. Writes its covariances with the points, as
 * kernel_row does, and returns its mean. */
static double mean_at(const struct posterior *posterior, const double *row, double *moved,
                      double *cross, double *decay)
{
    const struct columns *points = &posterior->points;
    shear_apply(&posterior->kernel->shear, row, moved);
    kernel_row(posterior->kernel, points, points->count, moved, cross, decay);
    return cblas_ddot((int)points->count, cross, 1, posterior->weights, 1);
}

void posterior_predict(const struct posterior *posterior, const double *rows, size_t count,
                       double *means, double *variances)
{
    if (!count)
        return;
    const struct kernel *kernel = posterior->kernel;
    size_t known = posterior->points.count, stride = posterior->points.stride;
    size_t width = row_width(kernel);
    AUTO_FREE double *cross = xaligned((count + 1) * stride, sizeof *cross);
    AUTO_FREE double *moved = xmemdup(rows, count * width * sizeof *rows);
    for (size_t i = 0; i < count; i++)
        means[i] = mean_at(posterior, rows + i * width, moved + i * width, cross + i * stride,
                           cross + count * stride);
    if (!variances)
        return;
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)count,
                (int)known, 1, posterior->factor, (int)stride, cross, (int)stride);
    for (size_t i = 0; i < count; i++) {
        double prior = kernel_variance(kernel, rows + i * width);
        double explained = cblas_ddot((int)known, cross + i * stride, 1, cross + i * stride, 1);
        variances[i] = posterior->scale * (fmax(prior - explained, 0) + kernel->noise);
    }
}

double posterior_tangent(const struct posterior *posterior, const double *row, double *slopes)
{
    const struct kernel *kernel = posterior->kernel;
    const struct columns *points = &posterior->points;
    AUTO_FREE double *moved = xmemdup(row, row_width(kernel) * sizeof *row);
    AUTO_FREE double *cross = xaligned(2 * points->stride, sizeof *cross);
    double *decay = cross + points->stride;
    double mean = mean_at(posterior, row, moved, cross, decay);
    for (size_t j = 0; j < kernel->shear.count; j++)
        slopes[j] = kernel_row_slope(kernel, points, moved, posterior->weights, decay,
                                     kernel->shear.axes[j]);
    return mean;
}

/* The likelihood's derivative by each covariance in the lower triangle, with zeros above it. */
static double *sensitivities(const struct posterior *posterior)
{
    size_t count = posterior->points.count, stride = posterior->points.stride;
    double *matrix = xaligned(count * stride, sizeof *matrix);
    memcpy(matrix, posterior->factor, count * stride * sizeof *matrix);
    gsl_matrix_view inverse = view(posterior, matrix, count);
    gsl_linalg_cholesky_invert(&inverse.matrix);
    for (size_t i = 0; i < count; i++) {
        double *row = matrix + i * stride;
        for (size_t k = 0; k <= i; k++)
            row[k] = posterior->weights[i] * posterior->weights[k] / posterior->scale - row[k];
        row[i] /= 2;
        memset(row + i + 1, 0, (stride - i - 1) * sizeof *row);
    }
    return matrix;
}

double posterior_lead_over_noise(const struct posterior *posterior)
{
    size_t count = posterior->evidence.count;
    double misfit = cblas_ddot((int)count, posterior->whitened, 1, posterior->whitened, 1);
    double lead =
        (double)count / 2 * log(gsl_stats_tss(posterior->evidence.targets, 1, count) / misfit);
    for (size_t i = 0; i < count; i++)
        lead -= log(posterior->factor[i * posterior->points.stride + i]);
    return lead;
}

double posterior_likelihood(const struct posterior *posterior, struct kernel *gradient)
{
    assert(!posterior->evidence.pending_count);
    const struct kernel *kernel = posterior->kernel;
    size_t count = posterior->points.count, stride = posterior->points.stride;
    AUTO_FREE double *matrix = sensitivities(posterior);
    AUTO_FREE double *pulls = xaligned(kernel->axis_count * stride, sizeof *pulls);
    memset(gradient->axes, 0, kernel->axis_count * sizeof *gradient->axes);
    gradient->noise = 0;
    gradient->shear = (struct shear){};
    double likelihood = -((double)count + scale_confidence) / 2 * log(posterior->scale);
    for (size_t i = 0; i < count; i++) {
        kernel_row_gradient(kernel, &posterior->points, i, posterior->rows + i * row_width(kernel),
                            matrix + i * stride, posterior->decay + i * stride, gradient->axes,
                            pulls);
        gradient->noise += kernel->noise * matrix[i * stride + i];
        likelihood -= log(posterior->factor[i * stride + i]);
    }
    for (size_t i = 0; i < count; i++)
        shear_add_gradient(&kernel->shear, posterior->evidence.rows + i * row_width(kernel),
                           pulls + i, stride, &gradient->shear);
    return likelihood;
}
