/* The client's pure functions of text. Its commands are tested in tests/system. */
#include "client/arguments.h"
#include "client/cell.h"
#include "client/format.h"
#include "client/listing.h"
#include "client/progress.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/process.h"
#include "tests/unit/unit.h"

#include <locale.h>
#include <math.h>
#include <string.h>

static void controls_and_stray_bytes_are_spelled_out(void **state)
{
    AUTO_TEXT struct text text = {};
    text_add_visible(&text, "é\033[\xc2\x9b\xff\n\t幅\xe5", "\n");
    assert_string_equal(text.bytes, "é\\x1b[\\xc2\\x9b\\xff\n\\x09幅\\xe5");
    assert_int_equal(visible_width("é幅"), 3);
}

static void a_shell_reads_any_word_back(void **state)
{
    static const char letters[] = "a1 '\"\\$`*?~#&;|(){}[]!=-\n\033";
    AUTO_JSON json_t *words = json_pack("[ss]", "printf", "<%s>");
    AUTO_TEXT struct text expected = {}, printed = {};
    for (uint64_t seed = 0; seed < 500; seed++) {
        char word[8] = "";
        for (size_t i = 0; i < seed % sizeof word; i++)
            word[i] = letters[hash_mix(seed, i) % strlen(letters)];
        json_array_append_new(words, json_string(word));
        text_printf(&expected, "<%s>", word);
    }
    AUTO_FREE char *line = format_command(words);
    AUTO_JSON json_t *shell = json_pack("[s]", "bash");
    struct error error;
    assert_int_equal(process_run(&(struct launch){.arguments = shell}, line, 60, &printed, &error),
                     0);
    assert_string_equal(printed.bytes, expected.bytes);
}

static void durations_carry_over(void **state)
{
    assert_string_equal(format_duration(0.0304).text, "0.03s");
    assert_string_equal(format_duration(9.44).text, "9.4s");
    assert_string_equal(format_duration(59.7).text, "1m00s");
    assert_string_equal(format_duration(3599.9).text, "1h00m");
    assert_string_equal(format_duration(100000).text, "1d03h");
}

static void no_row_is_wider_than_its_terminal(void **state)
{
    for (int width = 24; width < 120; width++) {
        struct listing *listing = listing_create((struct terminal){.width = width});
        for (int column = 0; column < 4; column++)
            listing_add_column(listing, "title");
        AUTO_TEXT struct text text = {};
        for (int cell = 0; cell < 24; cell++) {
            listing_add(listing, STYLE_PLAIN, "%*s", (int)(hash_mix(width, cell) % 40), "幅幅");
            if (cell % 8 == 7)
                listing_render(listing, &text);
        }
        for (char *rest = text.bytes; rest;)
            assert_in_range(visible_width(strsep(&rest, "\n")), 0, width);
        listing_destroy(listing);
    }
}

static void time_left_goes_by_the_budget_that_ends_first(void **state)
{
    AUTO_JSON json_t *study =
        json_pack("{sssis{sisi}s{si}}", "state", "running", "seconds", 10, "counts", "complete", 15,
                  "pruned", 5, "budget", "trials", 100);
    json_t *budget = json_object_get(study, "budget");
    assert_near(progress_of(study).seconds_left, 40, 1e-9);
    json_object_set_new(budget, "seconds", json_real(25));
    assert_near(progress_of(study).seconds_left, 15, 1e-9);
    json_object_clear(budget);
    assert_true(isnan(progress_of(study).seconds_left));
}

static void text_names_the_listed_value_that_it_spells(void **state)
{
    static const char *const cases[][2] = {
        {"1", "\"1\""},   {"2.0", "2"},         {"TRUE", "true"},  {"None", "null"},
        {"ab", "\"ab\""}, {"RELU", "\"relu\""}, {"'=x", "\"=x\""}, {"aB", nullptr},
        {"Yes", "true"},  {"1.0", "true"},      {"0", nullptr},    {"e\u0301\u00a0x", "\"é x\""},
    };
    AUTO_JSON json_t *values =
        json_loads("[\"1\", 2, true, null, \"ab\", \"AB\", \"relu\", \"=x\", \"é x\"]", 0, nullptr);
    struct parameter parameter;
    struct error error;
    assert_true(parameter_parse(&parameter, "p", values, &error));
    for (size_t i = 0; i < COUNT(cases); i++) {
        double number;
        number_from_text(cases[i][0], &number);
        AUTO_JSON json_t *value = cell_to_value(&parameter, cases[i][0], number, &error);
        if (cases[i][1])
            assert_string_equal(json_brief(value).text, cases[i][1]);
        else
            assert_null(value);
    }
    parameter_clear(&parameter);
}

int main()
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(a_shell_reads_any_word_back),
        cmocka_unit_test(durations_carry_over),
        cmocka_unit_test(no_row_is_wider_than_its_terminal),
        cmocka_unit_test(time_left_goes_by_the_budget_that_ends_first),
        cmocka_unit_test(text_names_the_listed_value_that_it_spells),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
