/* A net whose units are divided among peers, here threads, computes what the whole net does. */
#include "tests/unit/trainer/fixture.h"

#include "core/memory.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <string.h>

enum { RANKS = 3 };

struct meeting {
    pthread_barrier_t barrier;
    struct matrix values[RANKS];
};

struct rank {
    struct peers peers;
    struct meeting *meeting;
    struct fixture *fixture;
    float *gradient, *product;
};

static void exchange(const struct peers *peers, struct matrix values, size_t rows, size_t units,
                     bool summing)
{
    struct meeting *meeting = ((const struct rank *)peers)->meeting;
    meeting->values[peers->rank] = values;
    pthread_barrier_wait(&meeting->barrier);
    for (size_t other = 0; other < RANKS; other++) {
        struct share share = net_share(units, summing ? peers->rank : other, RANKS);
        for (size_t row = 0; row < rows && other != peers->rank; row++) {
            float *mine = matrix_row(values, row),
                  *theirs = matrix_row(meeting->values[other], row);
            for (size_t i = share.first; i < share.first + share.count; i++)
                mine[i] = theirs[i] + (summing ? mine[i] : 0);
        }
    }
    pthread_barrier_wait(&meeting->barrier);
}

static void gather(const struct peers *peers, struct matrix values, size_t rows, size_t units)
{
    exchange(peers, values, rows, units, false);
}

static void sum(const struct peers *peers, struct matrix values, size_t rows, size_t units)
{
    exchange(peers, values, rows, units, true);
}

static void *differentiate(void *argument)
{
    struct rank *rank = argument;
    struct objective *objective = rank->fixture->objective;
    struct batch batch = {.count = objective->rows, .noise = 5};
    rank->gradient = floats_create(objective->space.size);
    rank->product = floats_create(objective->space.size);
    objective->gradient(objective, rank->fixture->weights, batch, rank->gradient, nullptr);
    objective->linearize(objective, rank->fixture->weights, batch);
    objective->curve(objective, rank->fixture->weights, 0.1f, rank->product);
    return nullptr;
}

static void compare(const struct rank *part, const struct rank *whole)
{
    for (size_t i = 0; i < whole->fixture->net.shape.layers; i++) {
        const struct layer *layer = &part->fixture->net.layers[i];
        for (size_t unit = layer->own.first; unit < layer->own.first + layer->own.count; unit++) {
            for (size_t row = 0; row < layer->rows; row++) {
                size_t here = layer_place(layer, row, unit);
                size_t there = layer_place(&whole->fixture->net.layers[i], row, unit);
                assert_near(part->gradient[here], whole->gradient[there], 1e-5);
                assert_near(part->product[here], whole->product[there], 1e-5);
            }
        }
    }
}

static void release(struct rank *rank)
{
    floats_destroy(rank->gradient);
    floats_destroy(rank->product);
    fixture_destroy(rank->fixture);
}

static void divided_nets_match_whole_ones(void **state)
{
    const struct setting settings[] = {
        {{.inputs = 20, .layers = 3, .units = {150, 21, 10}}, {0.3, 0.1, 0}, 30},
        {{.inputs = 3, .steps = 4, .layers = 2, .units = {50, 2}, ACTIVATION_TANH, LOSS_SQUARED},
         .rows = 9},
    };
    for (size_t i = 0; i < COUNT(settings); i++) {
        struct meeting meeting;
        pthread_barrier_init(&meeting.barrier, nullptr, RANKS);
        struct rank whole = {.fixture = fixture_create(&settings[i], nullptr, 1, nullptr)},
                    ranks[RANKS];
        differentiate(&whole);
        pthread_t threads[RANKS];
        for (size_t r = 0; r < RANKS; r++) {
            ranks[r] = (struct rank){{r, RANKS, gather, sum}, .meeting = &meeting};
            ranks[r].fixture = fixture_create(&settings[i], nullptr, 1, &ranks[r].peers);
            pthread_create(&threads[r], nullptr, differentiate, &ranks[r]);
        }
        for (size_t r = 0; r < RANKS; r++)
            pthread_join(threads[r], nullptr);
        for (size_t r = 0; r < RANKS; r++) {
            compare(&ranks[r], &whole);
            release(&ranks[r]);
        }
        release(&whole);
        pthread_barrier_destroy(&meeting.barrier);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(divided_nets_match_whole_ones)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
