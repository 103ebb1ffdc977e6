#include "trainer/dist/portions.h"

#include "core/memory.h"

#include <sys/param.h>

enum { PORTIONS_PER_SHARE = 4 }; /* a portion is this part of a rank's share of what is left */

void portions_open(struct portions *portions, size_t ranks)
{
    *portions = (struct portions){.ranks = ranks, .held = NEW(size_t, ranks)};
}

void portions_close(struct portions *portions)
{
    free(portions->held);
    free(portions->items);
}

void portions_start(struct portions *portions, size_t rows, size_t receipts_needed)
{
    portions->count = portions->fresh = 0;
    for (size_t first = 0, size; first < rows; first += size) {
        size_t grains =
            divide_up(rows - first, PORTIONS_PER_SHARE * portions->ranks * PORTION_GRAIN);
        size = MIN(grains * PORTION_GRAIN, rows - first);
        RESERVE(portions->items, portions->capacity, portions->count + 1);
        portions->items[portions->count++] = (struct portion){.first = first, .rows = size};
    }
    portions->unfinished = portions->count;
    portions->receipts_needed = receipts_needed;
}

static bool may_copy(const struct portions *portions, const struct portion *portion, size_t rank)
{
    for (size_t i = 0; i < portion->copies; i++)
        if (portion->holders[i] == rank)
            return false;
    return portion->receipts < portions->receipts_needed &&
           (portion->copies < MOST_COPIES || rank == 0);
}

/* Of those with the fewest copies, the one that has been out longest. */
static size_t most_overdue(const struct portions *portions, size_t rank)
{
    size_t best = portions->count;
    for (size_t i = 0; i < portions->count; i++)
        if (may_copy(portions, &portions->items[i], rank) &&
            (best == portions->count || portions->items[i].copies < portions->items[best].copies))
            best = i;
    return best;
}

bool portions_assign(struct portions *portions, size_t rank, size_t *index)
{
    bool any_fresh = portions->fresh < portions->count;
    if (!portions->unfinished || portions->held[rank] >= (any_fresh ? PORTIONS_HELD : 1))
        return false;
    *index = any_fresh ? portions->fresh++ : most_overdue(portions, rank);
    if (*index == portions->count)
        return false;
    struct portion *portion = &portions->items[*index];
    portion->holders[portion->copies++] = rank;
    portions->held[rank]++;
    return true;
}

void portions_give_back(struct portions *portions, size_t rank)
{
    portions->held[rank]--;
}

void portions_receipt(struct portions *portions, size_t index, struct score score)
{
    struct portion *portion = &portions->items[index];
    portion->score = score;
    portions->unfinished -= ++portion->receipts == portions->receipts_needed;
}

struct score portions_total(const struct portions *portions)
{
    struct score total = {};
    for (size_t i = 0; i < portions->count; i++) {
        total.loss += portions->items[i].score.loss;
        total.error += portions->items[i].score.error;
    }
    return total;
}
