/* The parts that samplers share, and the Parzen estimator's density against a plain one. */
#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/regression.h"
#include "core/model/sobol.h"
#include "core/model/standing.h"
#include "core/model/warp.h"
#include "tests/unit/search/study.h"
#include "tpe/mixture.h"

#define PARAMETERS "'parameters': {'x': " UNIT ", 'kind': ['a', 'b', 'c']}"

static void sobol_points_fill_every_cell(void **state)
{
    enum { DIMENSIONS = 90, POINTS = 64 };
    struct sobol *sobol = sobol_create(DIMENSIONS, 8);
    uint64_t cells[DIMENSIONS] = {}, squares = 0;
    size_t alike = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double unit[DIMENSIONS];
        sobol_point(sobol, 5, 3 * 256 + i, unit);
        for (size_t j = 0; j < DIMENSIONS; j++)
            cells[j] |= 1ULL << (int)(unit[j] * POINTS);
        squares |= 1ULL << ((int)(unit[0] * 8) * 8 + (int)(unit[1] * 8));
        alike += (unit[0] < 0.5) == (unit[41] < 0.5);
    }
    for (size_t j = 0; j < DIMENSIONS; j++)
        assert_true(cells[j] == UINT64_MAX);
    assert_true(squares == UINT64_MAX);
    assert_in_range(alike, 8, POINTS - 8);
    sobol_destroy(sobol);
}

static void warps_keep_order_and_tame_outliers(void **state)
{
    const double losses[] = {3, 1e300, 1, INFINITY, 2, 2, 0.5, 4, 5, 1e6, INFINITY, 6};
    enum { N = COUNT(losses) };
    for (int bend = -6; bend <= 9; bend += 3) {
        double *ranked = xmemdup(losses, sizeof losses), warped[N];
        warp_rank(ranked, N, -INFINITY);
        assert_true(isfinite(warp_bend(ranked, N, bend, warped)));
        for (size_t a = 0; a < N; a++)
            for (size_t b = 0; b < N; b++)
                assert_int_equal(losses[a] < losses[b], warped[a] < warped[b]);
        assert_true(warped[0] - warped[6] > 0.01);
        free(ranked);
    }
}

static void rough(struct observation *trial)
{
    trial->losses[0] = hash_to_unit(hash_word((uint64_t)trial->trial));
}

static void a_digest_holds_the_best_and_the_latest(void **state)
{
    struct study *study = study_create(SAMPLER_RANDOM, 1, PARAMETERS);
    struct digest *digest = digest_create(60);
    for (size_t length = 1; length < 3000; length += 1 + length / 4) {
        study_run(study, rough, length - study->history->count);
        digest_update(digest, study->history, length);
        assert_in_range(digest->count, length <= 60 ? length : 30, 60);
        assert_int_equal(digest->members[digest->count - 1]->trial, length - 1);
        double best = digest->members[0]->losses[0];
        for (size_t i = 1; i < digest->count; i++) {
            assert_true(digest->members[i - 1] < digest->members[i]);
            best = fmin(best, digest->members[i]->losses[0]);
        }
        assert_true(best == study_best(study));
    }
    digest_destroy(digest);
    study_destroy(study);
}

static void a_pruned_trial_never_passes_for_a_good_one(void **state)
{
    const struct observation trials[] = {
        {.state = TRIAL_COMPLETE, .losses = &(double){0.2}},
        {.state = TRIAL_COMPLETE, .losses = &(double){0.3}},
        {.state = TRIAL_PRUNED, .losses = &(double){0.1}},
        {.state = TRIAL_PRUNED, .losses = &(double){0.5}},
        {.state = TRIAL_FAILED, .losses = &(double){NAN}},
    };
    const struct observation *members[COUNT(trials)];
    for (size_t i = 0; i < COUNT(trials); i++)
        members[i] = &trials[i];
    double losses[COUNT(trials)];
    struct digest digest = {members, COUNT(trials), .prospects = &(struct prospects){}};
    standing_losses(&digest, 0, losses);
    for (size_t i = 1; i < COUNT(trials); i++)
        assert_true(losses[i - 1] < losses[i]);
}

/* Curves run parallel, far above where they end. The one of x = 0.3 is stopped half way. The
 * results are told apart from the curves, and are higher by 50. */
static void a_pruned_trial_counts_as_where_it_was_heading(void **state)
{
    struct study *study =
        study_create(SAMPLER_RANDOM, 1, "'parameters': {'x': " UNIT "}, 'max_steps': 10");
    const double ends[] = {0.1, 0.2, 0.5, 0.7, 0.9, 0.3, 0};
    enum { COMPLETE = 5 };
    for (size_t i = 0; i < COUNT(ends); i++) {
        struct observation *trial = history_append(study->history, &ends[i], true);
        trial->state = i < COMPLETE ? TRIAL_COMPLETE : TRIAL_PRUNED;
        trial->curve = curve_create(study->spec, trial->point);
        for (int step = 1; step <= (i < COMPLETE ? 10 : 5); step++) {
            trial->losses[0] = ends[i] + 10.0 / step - 1;
            curve_extend(trial->curve, step, trial->losses);
        }
        trial->losses[0] += i < COMPLETE ? 50 : 0;
    }
    struct digest *digest = digest_create(COUNT(ends));
    digest_update(digest, study->history, COUNT(ends));
    double losses[COUNT(ends)];
    standing_losses(digest, 0, losses);
    assert_near(losses[COMPLETE], 50.3, 0.1);
    assert_true(losses[0] < losses[COMPLETE + 1] && losses[COMPLETE + 1] < losses[1]);
    digest_destroy(digest);
    study_destroy(study);
}

static void additive(struct observation *trial)
{
    trial->losses[0] = 4 * pow(trial->point[0] - 0.3, 2) + (trial->point[1] == 1);
}

static void regression_recovers_main_effects(void **state)
{
    struct study *study = study_create(SAMPLER_RANDOM, 1, PARAMETERS);
    study_run(study, additive, 200);
    struct digest *digest = digest_create(200);
    digest_update(digest, study->history, 200);
    double losses[200];
    standing_losses(digest, 0, losses);
    struct regression *regression = regression_fit(study->spec->space, digest, losses, nullptr);
    double offset = losses[0] - regression_predict(regression, digest->members[0]->unit);
    for (size_t i = 0; i < 200; i++)
        assert_near(regression_predict(regression, digest->members[i]->unit) + offset, losses[i],
                    0.03);
    regression_destroy(regression);
    digest_destroy(digest);
    study_destroy(study);
}

/* Along one parameter the joint and the marginal density are the same, whatever their blend. */
static void a_mixture_agrees_with_a_plain_sum(void **state)
{
    enum { COMPONENTS = 21 };
    struct study *study = study_create(SAMPLER_RANDOM, 1, PARAMETERS);
    study_run(study, rough, COMPONENTS);
    struct mixture *mixture = mixture_create(study->spec->space, COMPONENTS + 1);
    mixture->widths[0] = 0.07;
    mixture->widths[1] = 0.25;
    mixture_add(mixture, nullptr, 2);
    double total = 2, ordered = 2, choice = 2;
    for (size_t i = 0; i < COMPONENTS; i++) {
        const double *unit = study->history->observations[i].unit;
        double weight = 1 + (double)i;
        mixture_add(mixture, unit, weight);
        total += weight;
        ordered += weight * exp(-pow((unit[0] - 0.4) / 0.07, 2) / 2) / (0.07 * sqrt(2 * M_PI));
        choice += weight * (0.25 + 0.75 * 3 * (unit[1] == 0.5));
    }
    assert_near(mixture_log_density(mixture, (double[]){0.4, NAN}), log(ordered / total), 1e-5);
    assert_near(mixture_log_density(mixture, (double[]){NAN, 0.5}), log(choice / total), 1e-5);
    mixture_destroy(mixture);
    study_destroy(study);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sobol_points_fill_every_cell),
        cmocka_unit_test(warps_keep_order_and_tame_outliers),
        cmocka_unit_test(a_digest_holds_the_best_and_the_latest),
        cmocka_unit_test(a_pruned_trial_never_passes_for_a_good_one),
        cmocka_unit_test(a_pruned_trial_counts_as_where_it_was_heading),
        cmocka_unit_test(regression_recovers_main_effects),
        cmocka_unit_test(a_mixture_agrees_with_a_plain_sum),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
