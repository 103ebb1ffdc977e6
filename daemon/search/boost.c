/* Every node at one depth of a tree asks the same question, so a tree is a short list of questions
 * and a table of answers. A question is a set of codes, held as a bit mask: those up to a
 * threshold, or a single category. Each tree sees a random part of the rows, which smooths the
 * steps between them. */
#include "daemon/search/boost.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>

enum {
    TREES = 300,
    DEPTH = 4,
    LEAVES = 1 << DEPTH,
    CODES = 32,
    INACTIVE = CODES - 1,
    MOST_ROWS_A_TREE = 1000,
};
static const double learning_rate = 0.06, row_share = 0.6;

/* Leaves shrink towards 0 as if each held this many more rows. */
static const double ridge = 1;

/* A further question must add this share to what the tree explains, or it would fit noise. */
static const double least_gain = 0.15;

struct question {
    size_t parameter;
    uint32_t codes;
};

struct tree {
    struct question questions[DEPTH];
    size_t depth;
    double leaves[LEAVES];
};

struct boost {
    const struct space *space;
    struct tree trees[TREES];
};

struct row {
    const uint8_t *codes;
    double residual;
    size_t leaf;
};

struct tally {
    double sum, count;
};

void boost_encode(const struct boost *boost, const double *point, uint8_t *codes)
{
    for (size_t i = 0; i < boost->space->count; i++) {
        const struct parameter *parameter = &boost->space->parameters[i];
        double cell = parameter_to_unit(parameter, point[i]) * INACTIVE;
        codes[i] = isnan(cell) ? INACTIVE : (uint8_t)fmin(fmax(cell, 0), INACTIVE - 1);
    }
}

static bool answer(struct question question, const uint8_t *codes)
{
    return question.codes >> codes[question.parameter] & 1;
}

static double tree_predict(const struct tree *tree, const uint8_t *codes)
{
    size_t leaf = 0;
    for (size_t i = 0; i < tree->depth; i++)
        leaf = 2 * leaf + answer(tree->questions[i], codes);
    return tree->leaves[leaf];
}

double boost_predict(const struct boost *boost, const uint8_t *codes)
{
    double sum = 0;
    for (size_t i = 0; i < TREES; i++)
        sum += tree_predict(&boost->trees[i], codes);
    return sum;
}

static void tally_add(struct tally *tally, double sum, double count)
{
    tally->sum += sum;
    tally->count += count;
}

static double explained(double sum, double count)
{
    return sum * sum / (count + ridge);
}

/* Raises `*best_gain`, and sets `*best`, if a question about this parameter explains more. */
static void try_parameter(const struct space *space, size_t parameter, const struct row *rows,
                          size_t count, size_t leaves, struct question *best, double *best_gain)
{
    struct tally cells[LEAVES / 2][CODES], all[LEAVES / 2] = {0}, yes[LEAVES / 2] = {0};
    memset(cells, 0, leaves * sizeof *cells);
    for (size_t i = 0; i < count; i++)
        tally_add(&cells[rows[i].leaf][rows[i].codes[parameter]], rows[i].residual, 1);
    /* Whether a parameter exists is its parent's doing, so inactive rows take no part. */
    for (size_t leaf = 0; leaf < leaves; leaf++)
        for (size_t code = 0; code < INACTIVE; code++)
            tally_add(&all[leaf], cells[leaf][code].sum, cells[leaf][code].count);

    bool ordered = parameter_is_ordered(&space->parameters[parameter]);
    for (size_t code = 0; code < INACTIVE; code++) {
        double gain = 0;
        for (size_t leaf = 0; leaf < leaves; leaf++) {
            if (!ordered)
                yes[leaf] = (struct tally){0};
            tally_add(&yes[leaf], cells[leaf][code].sum, cells[leaf][code].count);
            gain += explained(yes[leaf].sum, yes[leaf].count) +
                    explained(all[leaf].sum - yes[leaf].sum, all[leaf].count - yes[leaf].count) -
                    explained(all[leaf].sum, all[leaf].count);
        }
        if (gain > *best_gain) {
            *best_gain = gain;
            *best = (struct question){parameter, ordered ? (2U << code) - 1 : 1U << code};
        }
    }
}

static void grow(struct tree *tree, const struct space *space, struct row *rows, size_t count)
{
    for (double total = 0; tree->depth < DEPTH; tree->depth++) {
        struct question *question = &tree->questions[tree->depth];
        double gain = 0;
        for (size_t i = 0; i < space->count; i++)
            try_parameter(space, i, rows, count, (size_t)1 << tree->depth, question, &gain);
        if (gain <= least_gain * total)
            break;
        total += gain;
        for (size_t i = 0; i < count; i++)
            rows[i].leaf = 2 * rows[i].leaf + answer(*question, rows[i].codes);
    }
    struct tally leaves[LEAVES] = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&leaves[rows[i].leaf], rows[i].residual, 1);
    for (size_t i = 0; i < LEAVES; i++)
        tree->leaves[i] = learning_rate * leaves[i].sum / (leaves[i].count + ridge);
}

/* A tree that fits only noise does not help on rows that it has not seen. */
static bool helps(const struct tree *tree, const struct row *rows, size_t count)
{
    double gain = 0;
    for (size_t i = 0; i < count; i++) {
        double change = tree_predict(tree, rows[i].codes);
        gain += change * (2 * rows[i].residual - change);
    }
    return gain > 0;
}

/* Moves a random choice of rows to the front. */
static void draw_rows(struct row *rows, size_t count, size_t wanted, gsl_rng *random)
{
    for (size_t i = 0; i < wanted; i++) {
        size_t other = i + gsl_rng_uniform_int(random, count - i);
        struct row drawn = rows[other];
        rows[other] = rows[i];
        rows[i] = drawn;
        rows[i].leaf = 0;
    }
}

struct boost *boost_fit(const struct space *space, const double *const *points,
                        const double *values, size_t count, gsl_rng *random)
{
    struct boost *boost = NEW(struct boost, 1);
    boost->space = space;
    AUTO_FREE uint8_t *codes = NEW(uint8_t, count * space->count);
    AUTO_FREE struct row *rows = NEW(struct row, count);
    for (size_t i = 0; i < count; i++) {
        boost_encode(boost, points[i], codes + i * space->count);
        rows[i] = (struct row){.codes = codes + i * space->count, .residual = values[i]};
    }
    size_t drawn = (size_t)fmin(ceil(row_share * count), MOST_ROWS_A_TREE);
    for (struct tree *tree = boost->trees; tree < boost->trees + TREES; tree++) {
        draw_rows(rows, count, drawn, random);
        grow(tree, space, rows, drawn);
        if (!helps(tree, rows + drawn, count - drawn))
            *tree = (struct tree){0};
        for (size_t i = 0; i < count; i++)
            rows[i].residual -= tree_predict(tree, rows[i].codes);
    }
    return boost;
}

void boost_destroy(struct boost *boost)
{
    free(boost);
}
