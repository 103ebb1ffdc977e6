/* Time, in seconds. */
#pragma once

#include <limits.h>
#include <math.h>
#include <time.h>

static inline double timespec_seconds(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline double clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return timespec_seconds(now);
}

/* For intervals: nobody can set it. */
static inline double clock_steady()
{
    return clock_read(CLOCK_MONOTONIC);
}

/* More digits would only clutter what users see. */
static inline double clock_round(double seconds)
{
    return round(seconds * 1000) / 1000;
}

static inline double clock_unix()
{
    return clock_round(clock_read(CLOCK_REALTIME));
}

/* A timeout for poll, from a time on the steady clock that may be past or infinite. */
static inline int clock_milliseconds_until(double deadline)
{
    return (int)fmin(fmax(ceil((deadline - clock_steady()) * 1000), 0), INT_MAX);
}
