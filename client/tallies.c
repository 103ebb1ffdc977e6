#include "client/tallies.h"

#include "client/format.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

enum { UNTESTED = ~0 };

struct tally {
    size_t count;
    double sum, least, most;
};

struct tallies tallies_create(const struct sheet_columns *columns)
{
    return (struct tallies){.columns = columns,
                            .all = NEW(struct tally, columns->count),
                            .group = NEW(struct tally, columns->count)};
}

void tallies_clear(struct tallies *tallies)
{
    free(tallies->all);
    free(tallies->group);
}

static void add(struct tally *tally, double number)
{
    if (isnan(number))
        return;
    tally->least = tally->count ? fmin(tally->least, number) : number;
    tally->most = tally->count ? fmax(tally->most, number) : number;
    tally->sum += number;
    tally->count++;
}

void tallies_add_trial(struct tallies *tallies, const double *row)
{
    tallies->trials++;
    for (size_t i = 0; i < tallies->columns->count; i++) {
        add(&tallies->all[i], row[i]);
        add(&tallies->group[i], row[i]);
    }
}

void tallies_end_group(struct tallies *tallies)
{
    memset(tallies->group, 0, tallies->columns->count * sizeof *tallies->group);
}

static bool varies(const struct tally *tally)
{
    return tally->least < tally->most;
}

static int match_number(const struct tally *above, double number, int digits)
{
    if (isnan(number) || !varies(above))
        return UNTESTED;
    return IS_MEAN * is_rounded(number, above->sum / (double)above->count, digits) |
           IS_SUM * is_rounded(number, above->sum, digits) | IS_LEAST * (number == above->least) |
           IS_MOST * (number == above->most);
}

static int match_results(const struct sheet_columns *columns, const struct tally *above,
                         const double *row, int digits)
{
    int shared = UNTESTED;
    for (size_t i = 0; i < columns->count; i++)
        if (columns->roles[i] == ROLE_OBJECTIVE)
            shared &= match_number(&above[i], row[i], digits);
    return shared == UNTESTED ? 0 : shared;
}

static int match_row(const struct sheet_columns *columns, const struct tally *above,
                     const double *row, int digits)
{
    int shared = match_results(columns, above, row, digits);
    for (size_t i = 0; shared && i < columns->count; i++)
        if (columns->parameter_in[i])
            shared &= match_number(&above[i], row[i], digits);
    return shared;
}

int tallies_match(const struct tallies *tallies, const double *row, int digits)
{
    return match_row(tallies->columns, tallies->all, row, digits) |
           match_row(tallies->columns, tallies->group, row, digits);
}

int tallies_match_results(const struct tallies *tallies, const double *row, int digits)
{
    return match_results(tallies->columns, tallies->all, row, digits);
}

bool tallies_have_varied_parameter(const struct tallies *tallies)
{
    for (size_t i = 0; i < tallies->columns->count; i++)
        if (tallies->columns->parameter_in[i] && varies(&tallies->all[i]))
            return true;
    return false;
}

bool tallies_have_only_numbers(const struct tallies *tallies, size_t column)
{
    return tallies->all[column].count == tallies->trials;
}
