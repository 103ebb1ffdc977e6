#include "core/hash.h"
#include "store/studies.h"
#include "store/trials.h"
#include "tests/unit/core/quotes.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { SPACES = 300, POINTS = 20, MOST_AXES = 8 };

static double draw(uint64_t *seed)
{
    return hash_to_unit(*seed = hash_word(*seed));
}

static json_t *random_parameter(uint64_t *seed)
{
    double scale = pow(10, floor(draw(seed) * 24) - 12), low = ceil(draw(seed) * 99);
    double high = low + 3 + floor(draw(seed) * 99);
    bool log = draw(seed) < 0.5;
    low -= log ? 0 : 60;
    switch ((int)(draw(seed) * 5)) {
    case 0:
        return json_pack("{sssfsfsb}", "type", "float", "low",
                         low * scale * draw(seed) - (log ? 0 : 99 * scale), "high", high * scale,
                         "log", log);
    case 1:
        return json_pack("{sssfsfsfsb}", "type", "float", "low", low * scale, "high", high * scale,
                         "step", 0.3 * scale, "log", log);
    case 2:
        return json_pack("{sssfsfsisb}", "type", "int", "low", low, "high", high, "step",
                         1 + (int)(draw(seed) * 3), "log", log);
    case 3:
        return parse("{'type': 'categorical', 'values': [1, '1', 2.0, null, [1], 'é', 1e-300]}");
    default:
        return parse("{'type': 'bool'}");
    }
}

static struct spec *random_spec(uint64_t *seed)
{
    AUTO_JSON json_t *source = parse("{'parameters': {}}");
    char parent[8] = "";
    for (int i = 0; i < MOST_AXES; i++) {
        char name[] = {(char)('a' + i), '\0'};
        json_t *parameter = random_parameter(seed);
        if (*parent && draw(seed) < 0.6)
            json_object_set_new(parameter, "when", json_pack("{s[b]}", parent, draw(seed) < 0.5));
        if (strcmp(json_string_value(json_object_get(parameter, "type")), "bool") == 0)
            snprintf(parent, sizeof parent, "%s", name);
        json_object_set_new(json_object_get(source, "parameters"), name, parameter);
    }
    struct error error;
    struct spec *spec = spec_parse(source, &error);
    if (!spec)
        fail_msg("%s", error.message);
    return spec;
}

static void check_point(struct store *store, int64_t study, const struct spec *spec, int64_t number,
                        uint64_t *seed)
{
    double unit[MOST_AXES], point[MOST_AXES], back[MOST_AXES];
    for (int i = 0; i < MOST_AXES; i++)
        unit[i] = draw(seed) * 1.2 - 0.1;
    space_from_unit(spec->space, unit, point);
    AUTO_JSON json_t *params = space_to_json(spec->space, point);
    struct trial *trial = trial_create(number, json_text(params));
    store_insert_trial(store, study, &spec->goals, trial);
    struct error error;
    struct trial *stored = store_get_trial(store, study, number, &error);
    assert_non_null(stored);
    AUTO_JSON json_t *stored_params = trial_params(stored);
    assert_true(json_equal(stored_params, params));
    if (!space_from_json(spec->space, stored_params, true, back, &error))
        fail_msg("%s", error.message);
    for (int i = 0; i < MOST_AXES; i++) {
        const struct parameter *parameter = &spec->space->parameters[i];
        assert_true(point[i] == back[i] || (isnan(point[i]) && isnan(back[i])));
        if (!isnan(point[i]))
            assert_true(parameter_from_unit(parameter, parameter_to_unit(parameter, point[i])) ==
                        point[i]);
    }
    trial_destroy(trial);
    trial_destroy(stored);
}

static void any_point_lies_in_its_space_and_survives_the_store(void **state)
{
    char path[] = P_tmpdir "/hps-test-XXXXXX";
    close(mkstemp(path));
    struct error error;
    struct store *store = store_open(path, &error);
    assert_non_null(store);
    store_begin(store);
    uint64_t seed = 1;
    for (int i = 0; i < SPACES; i++) {
        struct spec *spec = random_spec(&seed);
        struct study_record record = {.spec = spec->source};
        store_insert_study(store, &record);
        for (int number = 0; number < POINTS; number++)
            check_point(store, record.id, spec, number, &seed);
        spec_release(spec);
    }
    assert_true(store_commit(store, &error));
    store_close(store);
    unlink(path);
}

static void steps_give_the_decimals_that_people_write(void **state)
{
    struct spec *spec = parse_spec(
        "{'parameters': {'x': {'type': 'float', 'low': -0.3, 'high': 0.75, 'step': 0.1}}}");
    const struct parameter *x = &spec->space->parameters[0];
    AUTO_JSON json_t *values = json_array();
    for (int level = 0; level < x->levels; level++)
        json_array_append_new(values, parameter_to_json(x, parameter_from_level(x, level)));
    AUTO_FREE char *text = json_text(values);
    assert_string_equal(text, "[-0.3,-0.2,-0.1,0.0,0.1,0.2,0.3,0.4,0.5,0.6,0.7]");
    spec_release(spec);
}

static void a_conditional_space_is_counted_and_ordered(void **state)
{
    struct spec *spec = parse_spec(
        "{'parameters': {'c': {'type': 'int', 'low': 1, 'high': 5, 'when': {'b': [true]}}, "
        "'b': {'type': 'bool', 'when': {'a': [512, 1000]}}, 'a': [1000, 200, 512], 'd': ['x', "
        "'y']}}");
    assert_true(spec->space->size == (1 + 2 * (1 + 5)) * 2);
    double point[4];
    space_from_unit(spec->space, (double[]){0.5, 1, 1, 0}, point);
    assert_json(space_to_json(spec->space, point), "{'a': 512, 'b': true, 'c': 5, 'd': 'x'}");
    space_from_unit(spec->space, (double[]){0, 1, 1, 0}, point);
    assert_json(space_to_json(spec->space, point), "{'a': 200, 'd': 'x'}");
    spec_release(spec);
}

static void a_continuous_value_is_short_but_keeps_what_its_range_needs(void **state)
{
    struct spec *spec =
        parse_spec("{'parameters': {'a': {'type': 'float', 'low': 1e-4, 'high': 1, 'log': true},"
                   " 'b': {'type': 'float', 'low': -0.1, 'high': 0.7},"
                   " 'c': {'type': 'float', 'low': 0.999999999999, 'high': 1, 'log': true},"
                   " 'd': {'type': 'float', 'low': 0, 'high': 4e-300}}}");
    double point[4];
    space_from_unit(spec->space, (double[]){0.5, 0.5, 0.5, 0.5}, point);
    assert_true(point[0] == 0.01 && point[1] == 0.3 && point[3] == 2e-300);
    assert_true(point[2] > 0.999999999999 && point[2] < 1);
    spec_release(spec);
}

static void conditions_that_meet_in_one_value_are_accepted(void **state)
{
    struct spec *spec =
        parse_spec("{'parameters': {'y': [1, 2, 3], 'a': {'type': 'bool', 'when': {'y': [1, 2]}}, "
                   "'x': {'type': 'bool', 'when': {'a': true, 'y': [3, 2]}}}}");
    assert_true(spec->space->size == 2 + (1 + 2) + 1);
    spec_release(spec);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_point_lies_in_its_space_and_survives_the_store),
        cmocka_unit_test(steps_give_the_decimals_that_people_write),
        cmocka_unit_test(a_continuous_value_is_short_but_keeps_what_its_range_needs),
        cmocka_unit_test(a_conditional_space_is_counted_and_ordered),
        cmocka_unit_test(conditions_that_meet_in_one_value_are_accepted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
