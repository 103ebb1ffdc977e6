#include "trainer/data/date.h"

#include "core/memory.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum { SECONDS_A_DAY = 86400, SHORTEST_DATE = 6, EARLIEST_YEAR = 1000, YEAR_ZERO = 1900 };

const double cycle_days[CYCLES] = {1, 7, 365.2425};

static const struct form {
    const char *format;
    enum date_style style;
} forms[] = {
    {"%Y-%m-%d", DATES_PLAIN},       {"%d/%m/%Y", DATES_DAY_FIRST},
    {"%m/%d/%Y", DATES_MONTH_FIRST}, {"%d/%m/%y", DATES_DAY_FIRST},
    {"%m/%d/%y", DATES_MONTH_FIRST}, {"%d-%m-%Y", DATES_DAY_FIRST},
    {"%m-%d-%Y", DATES_MONTH_FIRST}, {"%Y/%m/%d", DATES_PLAIN},
    {"%Y.%m.%d", DATES_PLAIN},       {"%d.%m.%Y", DATES_PLAIN},
    {"%d.%m.%y", DATES_PLAIN},       {"%d-%b-%Y", DATES_PLAIN},
    {"%d-%b-%y", DATES_PLAIN},       {"%d %b %Y", DATES_PLAIN},
    {"%d %b %y", DATES_PLAIN},       {"%d/%b/%Y", DATES_PLAIN},
    {"%b %d, %Y", DATES_PLAIN},      {"%b %d %Y", DATES_PLAIN},
    {"%a, %b %d, %Y", DATES_PLAIN},  {"%a, %d %b %Y", DATES_PLAIN},
    {"%Y-%m", DATES_PLAIN},          {"%Y/%m", DATES_PLAIN},
    {"%m/%Y", DATES_PLAIN},          {"%b %Y", DATES_PLAIN},
};
static const char *const clocks[] = {"%T", "%R", "%I:%M:%S %p", "%I:%M %p"};

/* A fraction of a second and a zone, by its offset or its letters; either may be absent. */
static bool ends_a_timestamp(const char *rest)
{
    static const char tail[] =
        "?([.,]+([0-9]))?( )?(Z|[-+][0-9][0-9]?(?(:)[0-9][0-9]))?( )?([A-Z][A-Z]+([A-Z]))";
    return !*rest || fnmatch(tail, rest, FNM_EXTMATCH) == 0;
}

/* Seconds since midnight, or NaN. */
static double read_clock(const char *text)
{
    if (!*text)
        return 0;
    text += *text == ',';
    for (size_t i = 0; (*text == 'T' || *text == ' ') && i < COUNT(clocks); i++) {
        struct tm time = {};
        const char *rest = strptime(text + 1, clocks[i], &time);
        if (rest && ends_a_timestamp(rest))
            return (time.tm_hour * 60 + time.tm_min) * 60 + time.tm_sec;
    }
    return NAN;
}

static double read_form(const char *text, const struct form *form)
{
    struct tm time = {.tm_mday = 1};
    const char *rest = strptime(text, form->format, &time);
    /* %Y would also take the 3 of a version 1.2.3, and %y the 10 of 1.2.10. */
    if (!rest || YEAR_ZERO + time.tm_year < EARLIEST_YEAR ||
        (strchr(form->format, '.') && (size_t)(rest - text) < strlen("31.12.24")))
        return NAN;
    /* timegm turns 31 February into a day in March. */
    int day = time.tm_mday;
    double midnight = (double)timegm(&time);
    return time.tm_mday == day ? (midnight + read_clock(rest)) / SECONDS_A_DAY : NAN;
}

double date_read(const char *text, enum date_style style)
{
    if (!text || strlen(text) < SHORTEST_DATE)
        return NAN;
    for (const struct form *form = forms; form < forms + COUNT(forms); form++) {
        bool fits = form->style == style || form->style == DATES_PLAIN || style == DATES_PLAIN;
        double days = fits ? read_form(text, form) : NAN;
        if (isnan(days))
            continue;
        bool is_doubtful = style == DATES_PLAIN && form->style == DATES_DAY_FIRST &&
                           islessgreater(days, date_read(text, DATES_MONTH_FIRST));
        return is_doubtful ? NAN : days;
    }
    return NAN;
}

const char *date_example(enum date_style style)
{
    return style == DATES_DAY_FIRST     ? "31/12/2024"
           : style == DATES_MONTH_FIRST ? "12/31/2024"
                                        : "2024-12-31";
}

void date_phases(double days, unsigned idle, float phases[DATE_PHASES])
{
    /* An hour would otherwise still tell, by moving a Friday towards Saturday. */
    days = idle >> CYCLE_DAY & 1 ? floor(days) : days;
    for (size_t cycle = 0; cycle < CYCLES; cycle++) {
        double angle = 2 * M_PI * remainder(days, cycle_days[cycle]) / cycle_days[cycle];
        phases[2 * cycle] = idle >> cycle & 1 ? 0 : (float)sin(angle);
        phases[2 * cycle + 1] = idle >> cycle & 1 ? 0 : (float)cos(angle);
    }
}
