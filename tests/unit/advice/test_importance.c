/* Importance against Shapley effects that are known in closed form. */
#include "daemon/search/advice.h"
#include "tests/unit/advice/study.h"

#include <string.h>

#define THREE_UNITS "'parameters': {'x': " UNIT ", 'y': " UNIT ", 'z': " UNIT "}"

static void assert_shares(const struct study *study, size_t objective, const double *expected,
                          double tolerance)
{
    double shares[MOST_PARAMETERS], total = 0;
    struct error error;
    assert_true(importance_compute(study->history, objective, shares, &(bool){}, &error));
    for (size_t i = 0; i < study->spec->space->count; i++) {
        assert_near(shares[i], expected[i], tolerance);
        total += shares[i];
    }
    assert_near(total, 1, 1e-9);
}

static double slopes(const double *x)
{
    return 2 * x[0] + x[1];
}
static const double slope_shares[] = {0.8, 0.2, 0};

static void shares_go_by_variance(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, slopes, 20);
    assert_shares(&study, 0, slope_shares, 0.03);
    study_sample(&study, slopes, 2000);
    assert_shares(&study, 0, slope_shares, 0.03);
}

static double ishigami(const double *unit)
{
    double x = M_PI * (2 * unit[0] - 1), y = M_PI * (2 * unit[1] - 1), z = M_PI * (2 * unit[2] - 1);
    return sin(x) + 7 * pow(sin(y), 2) + 0.1 * pow(z, 4) * sin(x);
}

static void an_interaction_is_split_evenly(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, ishigami, 400);
    assert_shares(&study, 0, (double[]){0.436, 0.442, 0.122}, 0.05);
}

static double saddle(const double *x)
{
    return (x[0] - 0.5) * (x[2] - 0.5);
}

static void a_pure_interaction_is_found(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, saddle, 200);
    assert_shares(&study, 0, (double[]){0.5, 0, 0.5}, 0.05);
}

static double bowl(const double *x)
{
    return 2 * pow(x[0] - 0.3, 2) + pow(x[1] - 0.3, 2);
}

static void it_does_not_matter_where_the_sampler_went(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, bowl, 40);
    for (int i = 0; i < 300; i++) {
        double point[3];
        study_draw(&study, point);
        point[0] = 0.29 + 0.02 * point[0];
        point[1] = 0.2 + 0.2 * point[1];
        study_add(&study, point, bowl(point));
    }
    assert_shares(&study, 0, slope_shares, 0.03);
}

/* Variance 1/24, all of it from the interaction of `kind` and `rate` or from `rate` alone. */
static double branches(const double *x)
{
    return x[0] == 0 ? x[1] - 0.5 : 0;
}

static void a_child_is_not_credited_with_its_parent(void **state)
{
    const char *space = "'parameters': {'kind': ['a', 'b'], "
                        "'rate': {'type': 'float', 'low': 0, 'high': 1, 'when': {'kind': ['a']}}, "
                        "'idle': {'type': 'float', 'low': 0, 'high': 1, 'when': {'kind': ['b']}}}";
    AUTO_STUDY struct study by_parent = study_of(space);
    for (int i = 0; i < 100; i++) {
        double point[3];
        study_draw(&by_parent, point);
        study_add(&by_parent, point, point[0]);
    }
    assert_shares(&by_parent, 0, (double[]){1, 0, 0}, 0.01);

    AUTO_STUDY struct study by_child = study_of(space);
    study_sample(&by_child, branches, 200);
    assert_shares(&by_child, 0, (double[]){0.25, 0.75, 0}, 0.05);
}

/* Both terms have variance 3/16. */
static double mixed(const double *x)
{
    return (x[0] == 2) + 1.5 * log10(x[1]) / 4;
}

static void categories_and_log_scales_weigh_as_they_are_drawn(void **state)
{
    AUTO_STUDY struct study study =
        study_of("'parameters': {'kind': ['a', 'b', 'c', 'd'], 'rate': {'type': 'float', "
                 "'low': 1e-4, 'high': 1, 'log': true}, 'idle': {'type': 'bool'}}");
    study_sample(&study, mixed, 200);
    assert_shares(&study, 0, (double[]){0.5, 0.5, 0}, 0.04);
}

static void one_diverged_run_does_not_decide(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, slopes, 200);
    study_add(&study, (double[]){0.5, 0.5, 0.99}, 1e30);
    study_add(&study, (double[]){0.1, 0.1, 0.1}, NAN)->state = TRIAL_FAILED;
    assert_shares(&study, 0, slope_shares, 0.1);
}

static void noise_is_not_shared_out(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, slopes, 200);
    for (size_t i = 0; i < study.history->count; i++)
        study.history->observations[i].losses[0] += 2 * study_uniform(&study);
    assert_shares(&study, 0, slope_shares, 0.08);
}

static void pruned_trials_count(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, slopes, 100);
    for (size_t i = 0; i < study.history->count; i++)
        if (study.history->observations[i].losses[0] > 0.5)
            study.history->observations[i].state = TRIAL_PRUNED;
    assert_shares(&study, 0, slope_shares, 0.05);
}

static void each_objective_has_its_own(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS ", " TWO_OBJECTIVES);
    study_sample(&study, slopes, 50);
    for (size_t i = 0; i < study.history->count; i++)
        study.history->observations[i].losses[1] = study.history->observations[i].point[2];
    assert_shares(&study, 1, (double[]){0, 0, 1}, 0.02);
}

static double level(const double *x)
{
    return 7;
}

static void it_says_when_there_is_nothing_to_go_on(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    double shares[3];
    struct error error;
    assert_false(importance_compute(study.history, 0, shares, &(bool){}, &error));
    assert_non_null(strstr(error.message, "needs 10 trials"));
    study_sample(&study, level, 20);
    assert_false(importance_compute(study.history, 0, shares, &(bool){}, &error));
    assert_non_null(strstr(error.message, "no parameter has made a difference"));
}

static double cliff(const double *x)
{
    return x[1] > 0.8 ? 0.9 : 0.02 + 0.01 * x[0];
}

static void a_region_that_diverges_does_decide(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, cliff, 100);
    assert_shares(&study, 0, (double[]){0, 1, 0}, 0.05);
}

static void trials_from_before_a_parameter_do_not_stand_for_its_centre(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    for (int i = 0; i < 60; i++) {
        double point[3];
        study_draw(&study, point);
        point[2] = NAN;
        study_add(&study, point, slopes(point) - 2)->in_space = false;
    }
    study_sample(&study, slopes, 30);
    assert_shares(&study, 0, slope_shares, 0.05);
}

static double vast(const double *x)
{
    return (slopes(x) - 1.5) * 1.1e308;
}

static void the_scale_of_the_losses_does_not_matter(void **state)
{
    AUTO_STUDY struct study study = study_of(THREE_UNITS);
    study_sample(&study, vast, 60);
    assert_shares(&study, 0, slope_shares, 0.03);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_go_by_variance),
        cmocka_unit_test(an_interaction_is_split_evenly),
        cmocka_unit_test(a_pure_interaction_is_found),
        cmocka_unit_test(it_does_not_matter_where_the_sampler_went),
        cmocka_unit_test(a_child_is_not_credited_with_its_parent),
        cmocka_unit_test(categories_and_log_scales_weigh_as_they_are_drawn),
        cmocka_unit_test(one_diverged_run_does_not_decide),
        cmocka_unit_test(noise_is_not_shared_out),
        cmocka_unit_test(pruned_trials_count),
        cmocka_unit_test(each_objective_has_its_own),
        cmocka_unit_test(it_says_when_there_is_nothing_to_go_on),
        cmocka_unit_test(a_region_that_diverges_does_decide),
        cmocka_unit_test(trials_from_before_a_parameter_do_not_stand_for_its_centre),
        cmocka_unit_test(the_scale_of_the_losses_does_not_matter),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
