#include "tests/unit/unit.h"

#include "trainer/dist/portions.h"

#include <stdlib.h>

enum { RANKS = 6, ROWS = 50001 };

/* Ranks answer in any order, and those from `alive` on never do. */
static void run_round(struct portions *portions, size_t alive)
{
    size_t queues[RANKS][PORTIONS_HELD], lengths[RANKS] = {};
    portions_start(portions, ROWS, 1);
    for (size_t turns = 0, busy = 1; portions->unfinished || busy; turns++) {
        assert_true(turns < 100000);
        size_t rank = (size_t)lrand48() % RANKS, index;
        if (portions_assign(portions, rank, &index)) {
            assert_true(lengths[rank] < PORTIONS_HELD);
            queues[rank][lengths[rank]++] = index;
        } else if (rank < alive && lengths[rank]) {
            const struct portion *portion = &portions->items[index = queues[rank][--lengths[rank]]];
            portions_receipt(portions, index, (struct score){.loss = (double)portion->rows});
            portions_give_back(portions, rank);
        }
        busy = 0;
        for (rank = 0; rank < alive; rank++)
            busy += lengths[rank];
    }
}

static void every_row_counts_once_whoever_stalls(void **state)
{
    for (long seed = 0; seed < 300; seed++) {
        srand48(seed);
        struct portions portions;
        portions_open(&portions, RANKS);
        for (size_t alive = RANKS; alive > 0; alive--) {
            run_round(&portions, alive);
            assert_near(portions_total(&portions).loss, ROWS, 0);
        }
        portions_close(&portions);
    }
}

static void portions_are_small_and_shrink(void **state)
{
    struct portions portions;
    portions_open(&portions, RANKS);
    portions_start(&portions, ROWS, 1);
    assert_true(portions.items[0].rows < ROWS / RANKS / 3);
    for (size_t i = 1; i < portions.count; i++) {
        const struct portion *before = &portions.items[i - 1];
        assert_int_equal(portions.items[i].first, before->first + before->rows);
        assert_true(portions.items[i].rows <= before->rows);
    }
    assert_true(portions.items[portions.count - 1].rows <= PORTION_GRAIN);
    portions_close(&portions);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_counts_once_whoever_stalls),
        cmocka_unit_test(portions_are_small_and_shrink),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
