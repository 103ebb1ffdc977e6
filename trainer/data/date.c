#include "trainer/data/date.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { SECONDS_A_DAY = 86400, SHORTEST_DATE = 6, EARLIEST_YEAR = 1000, YEAR_ZERO = 1900 };

static const struct {
    const char *format;
    enum date_style style;
} forms[] = {
    {"%Y-%m-%d", DATES_PLAIN},       {"%Y/%m/%d", DATES_PLAIN},
    {"%Y.%m.%d", DATES_PLAIN},       {"%Y-%m", DATES_PLAIN},
    {"%d.%m.%Y", DATES_PLAIN},       {"%d-%b-%Y", DATES_PLAIN},
    {"%d-%b-%y", DATES_PLAIN},       {"%d %b %Y", DATES_PLAIN},
    {"%b %d, %Y", DATES_PLAIN},      {"%d/%m/%Y", DATES_DAY_FIRST},
    {"%d/%m/%y", DATES_DAY_FIRST},   {"%d-%m-%Y", DATES_DAY_FIRST},
    {"%m/%d/%Y", DATES_MONTH_FIRST}, {"%m/%d/%y", DATES_MONTH_FIRST},
    {"%m-%d-%Y", DATES_MONTH_FIRST},
};
static const char *const clocks[] = {"%T", "%R", "%I:%M:%S %p", "%I:%M %p"};

static bool ends_a_timestamp(const char *rest)
{
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    rest += *rest == ' ';
    const char *after_zone = strptime(rest, "%z", &(struct tm){0});
    return !*(after_zone ? after_zone : rest) || strcmp(rest, "UTC") == 0;
}

static bool read_clock(const char *text, struct tm *time)
{
    for (size_t i = 0; (*text == 'T' || *text == ' ') && i < COUNT(clocks); i++) {
        const char *rest = strptime(text + 1, clocks[i], time);
        if (rest && ends_a_timestamp(rest))
            return true;
    }
    return !*text;
}

double date_read(const char *text, enum date_style style)
{
    if (!text || strlen(text) < SHORTEST_DATE)
        return NAN;
    for (size_t i = 0; i < COUNT(forms); i++) {
        if (forms[i].style != DATES_PLAIN && forms[i].style != style)
            continue;
        struct tm time = {.tm_mday = 1};
        const char *rest = strptime(text, forms[i].format, &time);
        /* %Y would also take the 3 of a version 1.2.3. */
        if (rest && YEAR_ZERO + time.tm_year >= EARLIEST_YEAR && read_clock(rest, &time))
            return (double)timegm(&time) / SECONDS_A_DAY;
    }
    return NAN;
}

const char *date_example(enum date_style style)
{
    return style == DATES_DAY_FIRST     ? "31/12/2024"
           : style == DATES_MONTH_FIRST ? "12/31/2024"
                                        : "2024-12-31";
}

void date_phases(double days, float phases[DATE_PHASES])
{
    static const double periods[DATE_PHASES / 2] = {1, 7, 365.2425};
    for (size_t i = 0; i < COUNT(periods); i++) {
        double angle = 2 * M_PI * remainder(days, periods[i]) / periods[i];
        phases[2 * i] = (float)sin(angle);
        phases[2 * i + 1] = (float)cos(angle);
    }
}
