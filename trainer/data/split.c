/* Rows are shuffled by a fixed seed, and each class gives its share of them to validation, but
 * never its last row. Rows without a target are dropped. */
#include "core/memory.h"
#include "trainer/data/scheme.h"

#include <math.h>

constexpr double default_share = 0.2;
constexpr double most_by_default = 10000; /* enough to tell errors apart by half a point */

/* The row's class, 0 if there are none, or -1 if it lacks a target. */
static int32_t class_of(const struct scheme *scheme, size_t row)
{
    const struct encoding *encoding = &scheme->encoding;
    const struct source *holder = targets_of(encoding, scheme->source);
    for (size_t i = 0; encoding->task != TASK_AUTOENCODE && i < encoding->target_count; i++) {
        const struct feature *target = &encoding->targets[i];
        struct value value = source_value(holder, row, target->column);
        if (target_is_missing(target, &value))
            return -1;
        if (encoding->task == TASK_CLASSIFY)
            return (int32_t)vocabulary_find(&target->categories, &value)->index;
    }
    return 0;
}

static void shuffle(struct selection *selection)
{
    unsigned short random[3] = {0x330e, 0x5917, 0x0001};
    for (size_t left = selection->count; left > 1; left--) {
        size_t pick = (size_t)(erand48(random) * (double)left);
        uint32_t row = selection->rows[pick];
        selection->rows[pick] = selection->rows[left - 1];
        selection->rows[left - 1] = row;
    }
}

/* Turns each class's count of rows into its quota. Roundings carry over, so the sum is right. */
static void share_out(size_t *counts, size_t classes, size_t rows, size_t wanted)
{
    size_t seen = 0, given = 0;
    for (size_t i = 0; i < classes; i++) {
        seen += counts[i];
        size_t due = (seen * wanted + rows / 2) / rows - given, spare = counts[i] - (counts[i] > 0);
        counts[i] = due < spare ? due : spare;
        given += counts[i];
    }
}

static void deal(struct scheme *scheme, const int32_t *classes, size_t *quotas)
{
    struct selection *train = &scheme->train, *validation = &scheme->validation;
    size_t rows = train->count;
    train->count = 0;
    for (size_t i = 0; i < rows; i++) {
        uint32_t row = train->rows[i];
        scheme->is_training[row] = !quotas[classes[row]];
        quotas[classes[row]] -= !scheme->is_training[row];
        struct selection *part = scheme->is_training[row] ? train : validation;
        part->rows[part->count++] = row;
    }
}

static double count_held_out(double size, size_t rows)
{
    double wanted = isnan(size) ? fmin(default_share * (double)rows, most_by_default)
                    : size < 1  ? size * (double)rows
                                : size;
    return wanted ? fmax(round(wanted), 1) : 0;
}

bool scheme_split(struct scheme *scheme, double size, struct error *error)
{
    const struct source *source = scheme->source;
    size_t class_count =
        scheme->encoding.task == TASK_CLASSIFY ? encoding_outputs(&scheme->encoding) : 1;
    AUTO_FREE int32_t *classes = NEW(int32_t, source->rows);
    AUTO_FREE size_t *quotas = NEW(size_t, class_count);
    scheme->train.rows = NEW(uint32_t, source->rows);
    scheme->validation.rows = NEW(uint32_t, source->rows);
    scheme->is_training = NEW(bool, source->rows);
    for (size_t row = 0; row < source->rows; row++) {
        classes[row] = class_of(scheme, row);
        if (classes[row] >= 0) {
            quotas[classes[row]]++;
            scheme->train.rows[scheme->train.count++] = (uint32_t)row;
        }
    }
    double rows = (double)scheme->train.count;
    if (!rows)
        return fail(error, "%s: no row has a target", source->name);
    double wanted = count_held_out(size, scheme->train.count);
    if (wanted >= rows)
        return fail(error, "%s: holding out %.0f of its %.0f rows leaves none to train on",
                    source->name, wanted, rows);
    share_out(quotas, class_count, scheme->train.count, (size_t)wanted);
    shuffle(&scheme->train);
    deal(scheme, classes, quotas);
    return scheme->validation.count || !wanted ||
           fail(error, "%s: no class has a row to spare for validation", source->name);
}
