/* cmocka, with the headers that it wants first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* core/error.h has a function of this name; tests use fail_msg. */
#undef fail
#undef fail_msg
#define fail_msg(format, ...)                                                                      \
    (print_error(format "\n" __VA_OPT__(, ) __VA_ARGS__), _fail(__FILE__, __LINE__))

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected);                                         \
        if (!(__builtin_fabs(actual_ - expected_) <= (tolerance)))                                 \
            fail_msg("%s is %.17g, expected %.17g", #actual, actual_, expected_);                  \
    } while (0)
