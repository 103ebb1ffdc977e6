#include "tests/unit/core/quotes.h"

#define WITH_X(x) "{'parameters': {'x': " x "}}"
#define WITH(rest) "{'parameters': {'lr': [1, 2], 'momentum': [1, 2]}, " rest "}"
#define RUNS(rest) WITH("'objective': {'metric': 'loss', 'goal': 'minimize'}, " rest)

static const struct {
    const char *spec, *message;
} refusals[] = {
    {"[]", "expected an object"},
    {"{}", "parameters: required"},
    {"{'parameters': {}}", "parameters: expected an object with 1 to"},
    {"{'parameter': {}}", "parameter: unknown key \"parameter\"; did you mean \"parameters\"?"},
    {"{'parameters': {'trial': [1]}}", "parameters.trial: {trial} has a meaning"},
    {"{'parameters': {'a=b': [1]}}", "parameters: the name \"a=b\""},
    {WITH_X("3"), "parameters.x: expected a list of values or an object"},
    {WITH_X("[]"), "parameters.x: expected a list of 1 to"},
    {WITH_X("[1, 1.0]"), "parameters.x: 1.0 is listed twice"},
    {WITH_X("{'low': 0, 'high': 1}"), "parameters.x.type: required"},
    {WITH_X("{'type': 'Float'}"),
     "parameters.x.type: unknown type \"Float\"; did you mean \"float\"?"},
    {WITH_X("{'type': 'float', 'low': 0, 'hihg': 1}"),
     "parameters.x.hihg: unknown key \"hihg\"; did you mean \"high\"?"},
    {WITH_X("{'type': 'float', 'low': 0, 'high': 1, 'log': true}"),
     "parameters.x.low: a log scale needs low > 0, got 0"},
    {WITH_X("{'type': 'float', 'low': '1e-3', 'high': 1}"), "parameters.x.low: expected a number"},
    {WITH_X("{'type': 'float', 'low': 2, 'high': 1}"), "parameters.x.high: must be at least low"},
    {WITH_X("{'type': 'float', 'low': -1e308, 'high': 1e308}"),
     "parameters.x.high: the range is too wide"},
    {WITH_X("{'type': 'float', 'low': 0, 'high': 1, 'step': 0}"),
     "parameters.x.step: expected a number above 0"},
    {WITH_X("{'type': 'float', 'low': 0, 'high': 1, 'step': 2}"), "parameters.x.step: 2 is wider"},
    {WITH_X("{'type': 'float', 'low': 0, 'high': 1, 'default': 2}"),
     "parameters.x.default: 2 is outside"},
    {WITH_X("{'type': 'int', 'low': 0.5, 'high': 3}"), "parameters.x.low: expected a whole number"},
    {WITH_X("{'type': 'int', 'low': 0, 'high': 9, 'step': 2, 'default': 3}"),
     "parameters.x.default: 3 is not 0 plus"},
    {WITH_X("{'type': 'bool', 'values': [true]}"), "parameters.x.values: unknown key"},
    {WITH_X("{'type': 'bool', 'when': {'x': [true]}}"), "parameters.x.when: it depends on itself"},
    {WITH_X("{'type': 'bool', 'when': {'y': [1]}}"), "parameters.x.when: unknown parameter \"y\""},
    {WITH_X("{'type': 'bool', 'when': {'y': ['sdg']}}, 'y': ['sgd']"),
     "parameters.x.when.y: unknown value \"sdg\"; did you mean \"sgd\"?"},
    {WITH_X("{'type': 'bool', 'when': {'y': [1]}}, 'y': {'type': 'float', 'low': 0, 'high': 1}"),
     "parameters.x.when.y: a continuous"},
    {WITH_X("{'type': 'bool', 'when': {'y': [1], 'z': [1]}}, 'y': [1, 2], "
            "'z': {'type': 'ordinal', 'values': [1, 2], 'when': {'y': [2]}}"),
     "parameters.x.when: it can never hold"},
    {WITH_X(
         "{'type': 'bool', 'when': {'a': true, 'b': true}}, 'y': [1, 2, 3], "
         "'a': {'type': 'bool', 'when': {'y': [1, 2]}}, 'b': {'type': 'bool', 'when': {'y': 3}}"),
     "parameters.x.when: it can never hold"},
    {WITH("'name': 'a\\u001b'"), "name: use at most"},
    {WITH("'sampler': 'tep'"), "sampler: unknown sampler \"tep\"; did you mean \"tpe\"?"},
    {WITH("'budget': {'trials': 0}"), "budget.trials: must be at least 1, got 0"},
    {WITH("'budget': 5"), "budget: expected an object"},
    {WITH("'objective': {'metric': 'loss'}"), "objective.goal: say whether"},
    {WITH("'objective': [{}, {}]"), "objective[1].metric: value is an objective already"},
    {WITH("'objective': {'pattern': 'a'}"), "objective.pattern: needs one group"},
    {WITH("'objective': {'pattern': '('}"), "objective.pattern: missing closing"},
    {WITH("'constraints': [{'metric': 'a'}]"), "constraints[0]: give \"min\""},
    {WITH("'constraints': [{'metric': 'a', 'max': 1}, {'metric': 'a', 'min': 2}]"),
     "constraints[1]: no a meets both it and constraints[0]"},
    {WITH("'resources': {'memory': 4}"), "resources.memory: expected a size"},
    {WITH("'command': ['a']"), "objective: say what to read"},
    {WITH("'trainer': {'lr': 1}"), "trainer.lr: it is a parameter too"},
    {RUNS("'command': 'python a.py'"), "command: expected a list of arguments"},
    {RUNS("'command': []"), "command: name a program"},
    {RUNS("'command': ['a', '--m={momentun}']"),
     "command[1]: {momentun} names no parameter; did you mean {momentum}?"},
    {RUNS("'command': ['a', '{LR}']"), "command[1]: {LR} names no parameter"},
    {RUNS("'command': ['a', '{trial-dir}']"), "command[1]: {trial-dir} names no parameter"},
    {RUNS("'command': ['sh', '-c', 'a {args}']"), "command[2]: {args} must be an argument"},
    {RUNS("'command': ['a'], 'trainer': {}"), "command: give either"},
    {RUNS("'command': ['a'], 'executor': 'slrum'"), "executor: unknown executor"},
    {"{'sampler': 'grid', 'parameters': {'x': {'type': 'float', 'low': 0, 'high': 1}}}",
     "parameters.x: the grid sampler needs"},
};

static void refusals_name_the_place_and_the_fix(void **state)
{
    for (size_t i = 0; i < COUNT(refusals); i++) {
        AUTO_JSON json_t *source = parse(refusals[i].spec);
        struct error error = {};
        if (spec_parse(source, &error) || error.kind != ERROR_INVALID ||
            strncmp(error.message, refusals[i].message, strlen(refusals[i].message)) != 0)
            fail_msg("%s gave: %s", refusals[i].spec, error.message);
    }
}

static void defaults_depend_on_who_runs_the_trials(void **state)
{
    struct spec *asked = parse_spec(WITH_X("[1]"));
    struct spec *trained =
        parse_spec(WITH("'trainer': {'epochs': 7}, 'resources': {'memory': '1.5 GiB'}"));
    assert_int_equal(asked->budget.trials, 0);
    assert_string_equal(asked->goals.objectives[0].metric, "value");
    assert_int_equal(trained->budget.trials, 100);
    assert_string_equal(trained->goals.objectives[0].metric, "val_error");
    assert_true(trained->goals.objectives[0].take_best && trained->max_steps == 7);
    assert_int_equal(trained->resources.memory, 3 << 29);
    spec_release(asked);
    spec_release(trained);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refusals_name_the_place_and_the_fix),
        cmocka_unit_test(defaults_depend_on_who_runs_the_trials),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
