/* The shell's extended patterns, such as @(yes|on), by which names and titles are told apart. */
#pragma once

#include <fnmatch.h>

static inline bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static inline bool matches_any_case(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}
