/* A trial is known by its figures: its point, then its losses. A spreadsheet rounds those, so a row
 * of an export first gets its digits back from the trial of its number, if it is that one. */
#include "client/known.h"

#include "client/format.h"
#include "client/glob.h"
#include "client/pages.h"
#include "core/hash.h"
#include "core/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FEWEST_DIGITS = 3 };

/* pandas reads a number to within 1e-12 of it, and does not round. These bits outlast that. */
enum { SURE_BITS = 32 };

struct known {
    const struct spec *spec;
    size_t width;    /* of a trial's figures; the last is its seconds, which no fingerprint holds */
    double *figures; /* of each trial, by number */
    size_t count, capacity;
    json_t *tally; /* how many trials have each fingerprint */
};

struct known *known_create(const struct spec *spec)
{
    struct known *known = NEW(struct known, 1);
    *known = (struct known){.spec = spec,
                            .width = spec->space->count + spec->goals.objective_count + 1,
                            .tally = json_object()};
    return known;
}

void known_destroy(struct known *known)
{
    if (!known)
        return;
    free(known->figures);
    json_decref(known->tally);
    free(known);
}

static void measure(const struct spec *spec, const json_t *trial, double *figures)
{
    const json_t *metrics = string_at(trial, "error") ? nullptr : json_object_get(trial, "metrics");
    space_place(spec->space, json_object_get(trial, "params"), figures);
    figures += spec->space->count;
    for (size_t i = 0; i < spec->goals.objective_count; i++)
        *figures++ = goals_loss(&spec->goals, i, metrics);
    *figures = number_at(trial, "seconds");
}

static double sure_part(double number)
{
    int exponent;
    double mantissa = frexp(number, &exponent);
    return ldexp(round(ldexp(mantissa, SURE_BITS)), exponent - SURE_BITS);
}

static uint64_t fingerprint(const struct known *known, const double *figures)
{
    const struct space *space = known->spec->space;
    uint64_t hash = 0, bits;
    for (size_t i = 0; i < known->width - 1; i++) {
        bool is_exact = i < space->count && space->parameters[i].type != PARAMETER_FLOAT;
        /* Adding zero makes -0 the same as 0. */
        double figure = (is_exact ? figures[i] : sure_part(figures[i])) + 0.0;
        memcpy(&bits, &figure, sizeof bits);
        hash = hash_mix(hash, isnan(figure) ? UINT64_MAX : bits);
    }
    return hash;
}

/* Changes how many trials have these figures, and returns how many had. */
static json_int_t tally(struct known *known, const double *figures, int change)
{
    uint64_t hash = fingerprint(known, figures);
    char key[2 * sizeof hash + 1];
    snprintf(key, sizeof key, "%" PRIx64, hash);
    json_int_t before = integer_at(known->tally, key);
    if (before + change >= 0)
        json_object_set_new(known->tally, key, json_integer(before + change));
    return before;
}

static void learn(void *context, json_t *page)
{
    struct known *known = context;
    size_t index;
    json_t *trial;
    json_array_foreach (page, index, trial) {
        RESERVE(known->figures, known->capacity, (known->count + 1) * known->width);
        double *figures = known->figures + known->count++ * known->width;
        measure(known->spec, trial, figures);
        if (matches("@(complete|pruned|failed)", string_at(trial, "state")))
            tally(known, figures, +1);
    }
}

bool known_fetch(struct known *known, struct client *client, struct error *error)
{
    AUTO_JSON json_t *query = pages_query("state params metrics error seconds");
    return pages_each(client, query, learn, known, error);
}

bool known_take(struct known *known, const json_t *trial, double number)
{
    if (!known->count)
        return false;
    AUTO_FREE double *figures = NEW(double, known->width);
    measure(known->spec, trial, figures);
    bool is_same = number >= 0 && number < (double)known->count;
    const double *exact = is_same ? known->figures + (size_t)number * known->width : nullptr;
    for (size_t i = 0; is_same && i < known->width; i++)
        is_same = is_rounded(figures[i], exact[i], FEWEST_DIGITS);
    return (is_same && tally(known, exact, -1)) || tally(known, figures, -1);
}
