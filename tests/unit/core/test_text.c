/* Numbers and bytes as text. The C library is the plain twin of our own digits. */
#include "core/hash.h"
#include "core/json.h"
#include "core/memory.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void assert_shortest(double number)
{
    char expected[40];
    for (int digits = 15; digits <= 17; digits++)
        if (snprintf(expected, sizeof expected, "%.*g", digits, number) &&
            strtod(expected, nullptr) == number)
            break;
    AUTO_FREE char *with_point = xasprintf("%s%s", expected, strpbrk(expected, ".e") ? "" : ".0");
    AUTO_TEXT struct text text = {};
    text_add_real(&text, number);
    assert_string_equal(text.bytes, with_point);
}

static void assert_shortest_around(double number)
{
    assert_shortest(nextafter(number, -INFINITY));
    assert_shortest(number);
    assert_shortest(-number);
    assert_shortest(nextafter(number, INFINITY));
}

static void a_real_gets_the_shortest_digits_that_read_back(void **state)
{
    assert_shortest_around(0);
    for (int power = -70; power < 70; power++) {
        assert_shortest_around(ldexp(1, power));
        assert_shortest_around(pow(10, power));
    }
    for (uint64_t seed = 0; seed < 20000; seed++) {
        uint64_t bits = hash_mix(seed, 1);
        assert_shortest(ldexp((double)(bits >> 11), (int)(bits % 80) - 72));
        /* Short decimals, and short binary fractions, whose last digit can be a tie. */
        assert_shortest((double)(bits >> (11 + seed % 53)) / pow(10, (double)(bits % 20)));
        assert_shortest(ldexp((double)(bits >> (11 + seed % 53)), -(int)(bits % 30)));
    }
}

static void integers_reach_both_ends(void **state)
{
    static const int64_t numbers[] = {INT64_MIN, -1, 0, 10, INT64_MAX};
    AUTO_TEXT struct text text = {};
    for (size_t i = 0; i < COUNT(numbers); i++) {
        text_add_integer(&text, numbers[i]);
        text_add_string(&text, " ");
    }
    assert_string_equal(text.bytes, "-9223372036854775808 -1 0 10 9223372036854775807 ");
}

static void each_stray_byte_becomes_a_replacement_character(void **state)
{
    static const char bytes[] = "\xff"
                                "aé\0\xc3幅\xe5\xb9";
    AUTO_JSON json_t *string = json_lossy_bytes(bytes, sizeof bytes - 1);
    assert_string_equal(json_string_value(string), "\ufffdaé\ufffd\ufffd幅\ufffd\ufffd");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_gets_the_shortest_digits_that_read_back),
        cmocka_unit_test(integers_reach_both_ends),
        cmocka_unit_test(each_stray_byte_becomes_a_replacement_character),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
