/* The Gaussian process against plain formulas. */
#include "core/memory.h"
#include "core/model/random.h"
#include "gp/detour.h"
#include "gp/hints.h"
#include "gp/improvement.h"
#include "gp/inputs.h"
#include "gp/surrogate.h"
#include "tests/unit/search/study.h"

#include <dlfcn.h>
#include <gsl/gsl_linalg.h>
#include <string.h>

/* Three ordered axes, a choice and a feature. The counts do not fill their last vectors. */
enum { AXES = 4, WIDTH = 5, KNOWN = 37, PENDING = 3, ASKED = 11, ROWS = KNOWN + PENDING + ASKED };

struct fixture {
    double reach[AXES], rows[ROWS][WIDTH], targets[ROWS], doubts[ROWS];
    struct axis axes[AXES];
    struct kernel kernel;
};

static int set_up(void **state)
{
    struct fixture *f = *state = NEW(struct fixture, 1);
    struct random random = random_stream(1, 0);
    for (size_t j = 0; j < AXES; j++) {
        f->reach[j] = j == 3 ? 0.3 : 100;
        f->axes[j] =
            (struct axis){4 * random_unit(&random), random_unit(&random), 1 + (double)j, 0.05};
    }
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < WIDTH; j++)
            f->rows[i][j] = j == 3 ? (double)random_below(&random, 3) : random_unit(&random);
        f->targets[i] = sin(5 * f->rows[i][0]) + f->rows[i][3] + 0.1 * random_normal(&random);
        f->doubts[i] = i < KNOWN && i % 3 ? 0.05 : 0;
    }
    f->kernel = (struct kernel){AXES, 1, f->reach, f->axes, .noise = 0.01, .offset = 0.2};
    f->kernel.shear = (struct shear){2, {0, 2}, {{0, 0.3}, {-0.2, 0}}};
    return 0;
}

static int tear_down(void **state)
{
    free(*state);
    return 0;
}

static double plain_difference(const double *a, const double *b, size_t axis)
{
    double shifts[AXES] = {0.3 * (a[2] - b[2]), 0, -0.2 * (a[0] - b[0])};
    return a[axis] - b[axis] + shifts[axis];
}

static double plain_covariance(const struct fixture *f, size_t first, size_t second)
{
    const double *a = f->rows[first], *b = f->rows[second];
    double sum = f->kernel.offset + a[AXES] * b[AXES], distance = 0;
    for (size_t j = 0; j < AXES; j++) {
        double gap = j == 3 ? (a[j] != b[j]) * f->reach[j] : fabs(plain_difference(a, b, j));
        distance += f->axes[j].relevance * gap * gap;
        sum += f->axes[j].weight / (1 + f->axes[j].sharpness * (gap * gap + 0.05 * gap));
    }
    double r = sqrt(distance);
    return sum + (1 + sqrt(5) * r + 5 * r * r / 3) * exp(-sqrt(5) * r) +
           (first == second ? f->kernel.noise + f->doubts[first] : 0);
}

/* By Gaussian elimination, given the first `count` rows. */
static void plain_predict(const struct fixture *f, size_t count, size_t row, double *mean,
                          double *variance)
{
    gsl_matrix *matrix = gsl_matrix_alloc(count, count);
    gsl_vector *solution = gsl_vector_alloc(count);
    gsl_permutation *pivots = gsl_permutation_alloc(count);
    for (size_t i = 0; i < count; i++) {
        gsl_vector_set(solution, i, plain_covariance(f, i, row));
        for (size_t k = 0; k < count; k++)
            gsl_matrix_set(matrix, i, k, plain_covariance(f, i, k));
    }
    gsl_linalg_LU_decomp(matrix, pivots, &(int){0});
    gsl_linalg_LU_svx(matrix, pivots, solution);
    *mean = 0;
    *variance = plain_covariance(f, row, row);
    for (size_t i = 0; i < count; i++) {
        *mean += gsl_vector_get(solution, i) * f->targets[i];
        *variance -= gsl_vector_get(solution, i) * plain_covariance(f, i, row);
    }
    gsl_permutation_free(pivots);
    gsl_vector_free(solution);
    gsl_matrix_free(matrix);
}

static struct posterior *condition(const struct fixture *f, size_t pending)
{
    return posterior_create(&f->kernel,
                            &(struct evidence){*f->rows, f->targets, f->doubts, KNOWN, pending});
}

/* Pending points leave the mean alone, and narrow the variance as results would. */
static void the_posterior_agrees_with_a_naive_solve(void **state)
{
    const struct fixture *f = *state;
    for (size_t pending = 0; pending <= PENDING; pending += PENDING) {
        struct posterior *posterior = condition(f, pending);
        double means[ASKED], variances[ASKED], mean, variance, unused;
        posterior_predict(posterior, f->rows[ROWS - ASKED], ASKED, means, variances);
        for (size_t i = 0; i < ASKED; i++) {
            plain_predict(f, KNOWN, ROWS - ASKED + i, &mean, &unused);
            plain_predict(f, KNOWN + pending, ROWS - ASKED + i, &unused, &variance);
            assert_near(means[i], mean, 1e-7);
            assert_near(variances[i], posterior->scale * variance, 1e-7);
        }
        posterior_destroy(posterior);
    }
}

static double slope_by_logarithm(struct posterior *posterior, double *parameter)
{
    struct axis axes[AXES];
    double step = 1e-5, original = *parameter, values[2];
    for (int i = 0; i < 2; i++) {
        *parameter = original * exp(i ? step : -step);
        posterior_refresh(posterior);
        values[i] = posterior_likelihood(posterior, &(struct kernel){.axes = axes});
    }
    *parameter = original;
    return (values[1] - values[0]) / (2 * step);
}

static void the_gradient_agrees_with_finite_differences(void **state)
{
    struct fixture *f = *state;
    struct posterior *posterior = condition(f, 0);
    struct axis axes[AXES];
    struct kernel gradient = {.axes = axes};
    posterior_likelihood(posterior, &gradient);
    assert_near(gradient.noise, slope_by_logarithm(posterior, &f->kernel.noise), 1e-5);
    for (size_t j = 0; j < AXES; j++) {
        assert_near(axes[j].relevance, slope_by_logarithm(posterior, &f->axes[j].relevance), 1e-5);
        assert_near(axes[j].weight, slope_by_logarithm(posterior, &f->axes[j].weight), 1e-5);
        assert_near(axes[j].sharpness, slope_by_logarithm(posterior, &f->axes[j].sharpness), 1e-5);
        assert_near(axes[j].roughness, slope_by_logarithm(posterior, &f->axes[j].roughness), 1e-5);
    }
    for (size_t j = 0; j < 2; j++) {
        double *slope = &f->kernel.shear.slopes[j][1 - j];
        assert_near(gradient.shear.slopes[j][1 - j] * *slope, slope_by_logarithm(posterior, slope),
                    1e-5);
    }
    posterior_destroy(posterior);
}

static void the_tangent_agrees_with_finite_differences(void **state)
{
    struct fixture *f = *state;
    struct posterior *posterior = condition(f, 0);
    double step = 1e-7, slopes[2], means[2], *row = f->rows[ROWS - 2], *next = f->rows[ROWS - 1];
    memcpy(next, row, sizeof *f->rows);
    next[0] += step;
    posterior_predict(posterior, row, 2, means, nullptr);
    assert_near(posterior_tangent(posterior, row, slopes), means[0], 1e-12);
    assert_near(slopes[0] - 0.2 * slopes[1], (means[1] - means[0]) / step, 1e-4);
    posterior_destroy(posterior);
}

static void slanting_valley(struct observation *trial)
{
    const double *x = trial->point;
    trial->losses[0] = fabs(x[0] - 0.3 - 0.4 * x[1]) + 0.05 * x[2];
}

static void a_fit_finds_which_parameters_trade_off(void **state)
{
    struct study *study = study_create(
        SAMPLER_SOBOL, 1, "'parameters': {'x': " UNIT ", 'y': " UNIT ", 'z': " UNIT "}");
    study_run(study, slanting_valley, 60);
    struct digest *digest = digest_create(100);
    digest_update(digest, study->history, study->history->count);
    struct hints *hints = hints_create(&study->question);
    struct kernel *kernel = hints_kernel(hints, 0);
    struct surrogate *surrogate = surrogate_create(&study->question, hints, digest);
    surrogate_fit(surrogate, &kernel);
    assert_near(kernel->shear.slopes[0][1], -0.4, 0.05);
    assert_near(kernel->shear.slopes[0][2], 0, 0.05);
    surrogate_destroy(surrogate);
    kernel_destroy(kernel);
    hints_destroy(hints);
    digest_destroy(digest);
    study_destroy(study);
}

static void expected_gain_is_right_far_into_the_tail(void **state)
{
    assert_near(log_expected_gain(0), -0.91893853, 1e-8);
    assert_near(log_expected_gain(-1), -2.48512103, 1e-8);
    assert_near(log_expected_gain(-5), -16.74430116, 1e-8);
    assert_near(log_expected_gain(-40), -808.29856836, 1e-7);
    assert_near(log_expected_gain(-20 - 1e-9), log_expected_gain(-20 + 1e-9), 1e-6);
    assert_near(log_expected_gain(50), log(50), 1e-12);
}

/* The improvement is the chance that the result dominates a point that the front does not, summed
 * over all points below the reference. */
static void hypervolume_improvement_agrees_with_sampling(void **state)
{
    enum { GOALS = 3, FRONT = 8, SAMPLES = 200000 };
    const double means[] = {0.4, 0.3, 0.5}, deviations[] = {.1, .1, .1};
    struct random random = random_stream(2, 0);
    struct region *region = region_create(1, GOALS);
    /* Out of reach of the result, these set the best value of each objective and dominate nothing.
     */
    region_cut(region, (double[]){-1, 1, 1});
    region_cut(region, (double[]){1, -1, -1});
    double front[FRONT][GOALS], hits = 0;
    for (size_t i = 0; i < FRONT; i++) {
        for (size_t k = 0; k < GOALS; k++)
            front[i][k] = 0.1 + random_unit(&random);
        region_cut(region, front[i]);
    }
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        double z[GOALS], chance = 1;
        for (size_t k = 0; k < GOALS; k++) {
            z[k] = random_unit(&random);
            chance *= erfc((means[k] - z[k]) / deviations[k] / M_SQRT2) / 2;
        }
        for (size_t i = 0; i < FRONT; i++)
            chance *= !(front[i][0] <= z[0] && front[i][1] <= z[1] && front[i][2] <= z[2]);
        hits += chance;
    }
    assert_near(region_log_improvement(region, means, deviations, false), log(hits / SAMPLES),
                0.02);
    region_destroy(region);
}

/* The result ties with the best on the first objective, and is surely worse on the second. */
static void only_a_hopeful_result_gets_credit_for_passing_a_floor(void **state)
{
    const double means[] = {0, 0.5}, deviations[] = {0.1, 1e-6};
    struct region *region = region_create(1, 2);
    region_cut(region, (double[]){0, 0});
    assert_near(exp(region_log_improvement(region, means, deviations, true)),
                0.5 * 0.1 / sqrt(2 * M_PI), 1e-9);
    assert_near(exp(region_log_improvement(region, means, deviations, false)), 0, 1e-9);
    region_destroy(region);
}

static void results_that_tie_at_the_best_value_show_a_floor(void **state)
{
    const double means[] = {-0.2, 0.5}, deviations[] = {1e-6, 1e-6};
    struct region *region = region_create(1, 2);
    region_cut(region, (double[]){0, 0});
    region_tally(region, (double[]){0, 0});
    region_tally(region, (double[]){0.1, 0.7});
    assert_near(exp(region_log_improvement(region, means, deviations, false)), 0.2 * 0.5, 1e-9);
    for (int i = 0; i < 9; i++)
        region_tally(region, (double[]){1e-17, 0.7});
    assert_true(exp(region_log_improvement(region, means, deviations, true)) < 0.002);
    region_destroy(region);
}

/* GSL brings a slow BLAS of its own, which wins if it is linked first. */
static void openblas_serves_the_matrix_products(void **state)
{
    Dl_info library;
    assert_true(dladdr(dlsym(RTLD_DEFAULT, "cblas_dgemm"), &library));
    assert_non_null(strstr(library.dli_fname, "openblas"));
}

static void slope(struct observation *trial)
{
    trial->losses[0] = trial->point[0];
}

static void a_stalled_search_makes_detours_unless_it_is_noisy(void **state)
{
    struct study *study = study_create(SAMPLER_RANDOM, 1,
                                       "'parameters': {'x': {'type': 'float', 'low': 0, "
                                       "'high': 1, 'default': 0}}");
    study_run(study, slope, 51);
    struct digest *digest = digest_create(100);
    digest_update(digest, study->history, study->history->count);
    struct kernel *kernel = kernel_create(study->spec->space, 0);
    kernel->axes[0].relevance = 1;
    struct question question = study->question;

    question.trial = 52;
    struct detour *detour = detour_create(&question, digest, kernel);
    assert_non_null(detour);
    assert_int_equal(detour->digest.count, 25);
    for (size_t i = 0; i < detour->digest.count; i++)
        assert_true(detour->digest.members[i]->point[0] > 0.3);
    assert_true(detour->guide.opinion(detour, (double[]){0.1}) < 0);
    assert_true(detour->guide.opinion(detour, (double[]){0.9}) == 0);

    kernel->noise = 0.1;
    assert_null(detour_create(&question, digest, kernel));
    kernel->noise = 0;
    study->history->observations[45].losses[0] = -1;
    assert_null(detour_create(&question, digest, kernel));

    detour_destroy(detour);
    kernel_destroy(kernel);
    digest_destroy(digest);
    study_destroy(study);
}

static void flat(struct observation *trial)
{
    trial->losses[0] = 1;
}

static void a_study_of_equal_results_gives_no_hint(void **state)
{
    struct study *earlier = study_create(SAMPLER_SOBOL, 0, "'parameters': {'x': " UNIT "}");
    struct study *study = study_create(SAMPLER_GP, 0, "'parameters': {'x': " UNIT "}");
    struct hints *cold = hints_create(&study->question);
    study_run(earlier, flat, 10);
    study_warm_start(study, earlier);
    struct hints *warm = hints_create(&study->question);
    assert_int_equal(hints_count(warm), hints_count(cold));
    hints_destroy(warm);
    hints_destroy(cold);
    study_destroy(study);
    study_destroy(earlier);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_posterior_agrees_with_a_naive_solve),
        cmocka_unit_test(the_gradient_agrees_with_finite_differences),
        cmocka_unit_test(the_tangent_agrees_with_finite_differences),
        cmocka_unit_test(a_fit_finds_which_parameters_trade_off),
        cmocka_unit_test(expected_gain_is_right_far_into_the_tail),
        cmocka_unit_test(hypervolume_improvement_agrees_with_sampling),
        cmocka_unit_test(only_a_hopeful_result_gets_credit_for_passing_a_floor),
        cmocka_unit_test(results_that_tie_at_the_best_value_show_a_floor),
        cmocka_unit_test(openblas_serves_the_matrix_products),
        cmocka_unit_test(a_stalled_search_makes_detours_unless_it_is_noisy),
        cmocka_unit_test(a_study_of_equal_results_gives_no_hint),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
