#include "core/model/question.h"
#include "daemon/search/advice.h"
#include "tests/unit/advice/study.h"

#define TWO_UNITS "'parameters': {'x': " UNIT ", 'y': " UNIT "}"

/* `expected` has a word for each piece of advice: an edge's parameter, or else its kind. */
static void assert_advice(const struct study *study, const char *expected)
{
    AUTO_JSON json_t *advice = advice_compute(study->spec, study->history);
    AUTO_TEXT struct text words = {};
    text_add_string(&words, "");
    size_t index;
    json_t *piece;
    json_array_foreach (advice, index, piece) {
        json_t *parameter = json_object_get(piece, "parameter");
        text_printf(&words, "%s%s", index ? " " : "",
                    json_string_value(parameter ? parameter : json_object_get(piece, "kind")));
        assert_true(json_string_length(json_object_get(piece, "message")) > 0);
    }
    assert_string_equal(words.bytes, expected);
}

/* Trials that close in on a point, and improve all the way. */
static void approach(struct study *study, const double *target, int count)
{
    const struct space *space = study->spec->space;
    for (int i = 0; i < count; i++) {
        double unit[MOST_PARAMETERS], point[MOST_PARAMETERS], spread = 1 - (double)i / count;
        double loss = 0;
        for (size_t j = 0; j < space->count; j++) {
            double random = study_uniform(study);
            unit[j] = isnan(target[j]) ? random : target[j] + spread * (random - target[j]);
        }
        space_from_unit(space, unit, point);
        point_to_unit(space, point, unit);
        for (size_t j = 0; j < space->count; j++)
            loss += isnan(target[j]) ? 0 : fabs(unit[j] - target[j]);
        study_add(study, point, loss);
    }
}

static void a_search_that_goes_well_gets_none(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS);
    assert_advice(&study, "");
    approach(&study, (double[]){0.2, NAN}, 100);
    assert_advice(&study, "");
}

static void either_end_of_any_ordered_range_is_an_edge(void **state)
{
    AUTO_STUDY struct study study =
        study_of("'parameters': {'rate': {'type': 'float', 'low': 1e-6, 'high': 1, 'log': true}, "
                 "'small': {'type': 'float', 'low': 1e-6, 'high': 1, 'log': true}, "
                 "'layers': {'type': 'int', 'low': 1, 'high': 4}, 'batch': [16, 32, 64], "
                 "'kind': ['a', 'b', 'c'], 'pair': [1, 2], "
                 "'unused': {'type': 'float', 'low': 0, 'high': 1, 'when': {'kind': ['c']}}}");
    approach(&study, (double[]){0, 0.3, 1, 1, 0, 1, NAN}, 60);
    assert_advice(&study, "rate layers batch");
}

static void a_few_trials_show_no_edge(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS);
    for (int i = 0; i < 12; i++)
        study_add(&study, (double[]){0.001 * i * i, 0.5}, i);
    assert_advice(&study, "");
}

static double rising(const double *x)
{
    return x[0];
}

static void random_trials_show_an_edge_too(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS);
    study_sample(&study, rising, 30);
    assert_advice(&study, "x");
}

static void a_parameter_that_does_nothing_has_no_edge(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS);
    study_sample(&study, rising, 10);
    for (int i = 10; i--;)
        study_add(&study, (double[]){0.001 * i, 1}, 0.001 * i);
    assert_advice(&study, "x");
}

static void luck_at_an_end_is_no_edge(void **state)
{
    for (int seed = 0; seed < 10; seed++) {
        AUTO_STUDY struct study study = study_of(TWO_UNITS);
        study.random[2] = seed;
        for (int i = 0; i < 30; i++)
            study_add(&study, (double[]){i % 4 ? 1 : study_uniform(&study), i / 30.0},
                      study_uniform(&study));
        AUTO_JSON json_t *advice = advice_compute(study.spec, study.history);
        assert_int_equal(json_array_size(advice), 0);
    }
}

static void the_trainer_is_not_told_to_go_below_zero(void **state)
{
    AUTO_STUDY struct study study =
        study_of("'trainer': {'data': 'spirals'}, 'parameters': {'dropout': " UNIT "}");
    study_sample(&study, rising, 30);
    assert_advice(&study, "");
}

static void only_complete_and_feasible_trials_lead(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS ", " CONSTRAINED);
    approach(&study, (double[]){0.5, 0.5}, 40);
    for (size_t i = 0; i < study.history->count; i++)
        study.history->observations[i].excess[0] = 0;
    for (int i = 0; i < 10; i++) {
        study_add(&study, (double[]){0, 0.5}, -1)->excess[0] = 1;
        struct observation *pruned = study_add(&study, (double[]){0, 0.5}, -1);
        pruned->state = TRIAL_PRUNED;
        pruned->excess[0] = 0;
    }
    assert_advice(&study, "");
}

static void a_stall_lasts_until_real_progress(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS);
    const double centre[] = {0.5, 0.5};
    for (int i = 0; i < 20; i++)
        study_add(&study, centre, 20 - i);
    for (int i = 0; i < 40; i++) {
        assert_advice(&study, i < 30 ? "" : "stalled");
        study_add(&study, centre, 1 - 1e-9 * i);
    }
    study_add(&study, centre, 0.5);
    assert_advice(&study, "");
}

static void failures_alone_are_no_stall(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS);
    for (int i = 0; i < 50; i++)
        study_add(&study, (double[]){0, 0}, NAN)->state = TRIAL_FAILED;
    assert_advice(&study, "");
}

static void the_ends_of_a_trade_off_are_no_edge_and_its_middle_is_progress(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS ", " TWO_OBJECTIVES);
    for (int i = 0; i < 20; i++)
        study_add(&study, (double[]){i % 2, 0.5}, i % 2)->losses[1] = 1 - i % 2;
    for (int i = 0; i < 40; i++)
        study_add(&study, (double[]){0.5, 0.5}, 0.5)->losses[1] = 0.5 - 0.01 * i;
    assert_advice(&study, "");
    for (int i = 0; i < 40; i++)
        study_add(&study, (double[]){0.5, 0.5}, 0.6)->losses[1] = 0.6;
    assert_advice(&study, "stalled");
}

static void a_grid_shows_an_edge_though_few_of_its_points_lie_there(void **state)
{
    AUTO_STUDY struct study study =
        study_of("'parameters': {'width': [1, 2, 4, 8, 16], 'depth': [1, 2, 3, 4]}");
    for (int width = 0; width < 5; width++)
        for (int depth = 0; depth < 4; depth++)
            study_add(&study, (double[]){width, depth}, pow(depth - 1, 2) - 0.7 * width);
    assert_advice(&study, "width");
}

static void a_grid_does_not_stall(void **state)
{
    AUTO_STUDY struct study study =
        study_of("'sampler': 'grid', 'parameters': {'n': {'type': 'int', 'low': 0, 'high': 999}}");
    for (int i = 0; i < 70; i++)
        study_add(&study, (double[]){i}, abs(i - 20));
    assert_advice(&study, "");
}

static void trials_that_break_a_constraint_are_no_stall(void **state)
{
    AUTO_STUDY struct study study = study_of(TWO_UNITS ", " CONSTRAINED);
    const double centre[] = {0.5, 0.5};
    for (int i = 0; i < 60; i++)
        study_add(&study, centre, 60 - i)->excess[0] = i - 3;
    assert_advice(&study, "");
    for (int i = 0; i < 30; i++)
        study_add(&study, centre, 60)->excess[0] = 0;
    assert_advice(&study, "stalled");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_that_goes_well_gets_none),
        cmocka_unit_test(either_end_of_any_ordered_range_is_an_edge),
        cmocka_unit_test(a_few_trials_show_no_edge),
        cmocka_unit_test(random_trials_show_an_edge_too),
        cmocka_unit_test(a_parameter_that_does_nothing_has_no_edge),
        cmocka_unit_test(luck_at_an_end_is_no_edge),
        cmocka_unit_test(the_trainer_is_not_told_to_go_below_zero),
        cmocka_unit_test(only_complete_and_feasible_trials_lead),
        cmocka_unit_test(a_stall_lasts_until_real_progress),
        cmocka_unit_test(failures_alone_are_no_stall),
        cmocka_unit_test(the_ends_of_a_trade_off_are_no_edge_and_its_middle_is_progress),
        cmocka_unit_test(a_grid_shows_an_edge_though_few_of_its_points_lie_there),
        cmocka_unit_test(a_grid_does_not_stall),
        cmocka_unit_test(trials_that_break_a_constraint_are_no_stall),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
