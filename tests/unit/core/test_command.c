#include "core/command.h"
#include "tests/unit/core/quotes.h"

#define SPEC(rest)                                                                                 \
    "{'parameters': {'lr': [0.1], 'fast': {'type': 'bool'}, 'name': ['{lr}'], 'size': [[1, 2]], "  \
    "'m': {'type': 'bool', 'when': {'fast': true}}}, "                                             \
    "'objective': {'metric': 'loss', 'goal': 'minimize'}, " rest "}"

static json_t *build(const char *source)
{
    struct spec *spec = parse_spec(source);
    AUTO_JSON json_t *params = parse("{'lr': 1e-5, 'fast': false, 'name': '{lr}', 'size': [1, 2]}");
    json_t *arguments = command_build(spec, &(struct invocation){params, 7, 99, "/d"});
    spec_release(spec);
    return arguments;
}

static void placeholders_are_filled_once_and_other_braces_stay(void **state)
{
    assert_json(
        build(SPEC("'command': ['a', '{lr}{trial}', '{name}', '{{seed}}', '--m={m}', '', "
                   "'{print $1}', '${lrr}', '{}', '{trial_dir}/{fast}', '{size}']")),
        "['a', '1e-057', '{lr}', '{99}', '', '{print $1}', '${lrr}', '{}', '/d/false', '[1,2]']");
}

static void args_leaves_out_a_false_flag_unless_it_has_a_format(void **state)
{
    assert_json(build(SPEC("'command': ['a', '{args}']")),
                "['a', '--lr=1e-05', '--name={lr}', '--size=[1,2]']");
    assert_json(build(SPEC("'command': ['a', '{args}'], 'args_format': '{name}={value}'")),
                "['a', 'lr=1e-05', 'fast=false', 'name={lr}', 'size=[1,2]']");
    assert_json(build(SPEC("'command': ['a', '{args}'], 'args_format': '-{name} {value}'")),
                "['a', '-lr', '1e-05', '-fast', 'false', '-name', '{lr}', '-size', '[1,2]']");
}

static void the_trainer_gets_dashes_commas_and_its_own_files(void **state)
{
    json_t *arguments = build(SPEC("'trainer': {'max_norm': 3, 'nesterov': true, 'seed': 1}"));
    json_array_remove(arguments, 0);
    assert_json(arguments,
                "['--max-norm=3', '--nesterov', '--seed=1', '--lr=1e-05', '--name={lr}', "
                "'--size=1,2', '--threads=1', '--save=/d/model.hpm']");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placeholders_are_filled_once_and_other_braces_stay),
        cmocka_unit_test(args_leaves_out_a_false_flag_unless_it_has_a_format),
        cmocka_unit_test(the_trainer_gets_dashes_commas_and_its_own_files),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
