/* The three products against three loops, on random sizes, densities and teams. */
#include "tests/unit/trainer/fixture.h"

#include "core/memory.h"
#include "tests/unit/unit.h"
#include "trainer/kernels/product.h"
#include "trainer/kernels/random.h"

#include <math.h>
#include <stdatomic.h>

static size_t random_size(uint64_t *counter, uint32_t most)
{
    return 1 + random_below(random_at(1, ++*counter), most);
}

static float *random_floats(size_t count, float density, uint64_t *counter)
{
    float *values = floats_create(count + TILE_DEPTH);
    for (size_t i = 0; i < count; i++)
        values[i] = fabsf(random_signed(counter)) < density ? random_signed(counter) : 0;
    return values;
}

static struct product random_product(enum product_kind kind, uint64_t *counter)
{
    struct product product = {.kind = kind,
                              .cases = random_size(counter, *counter % 5 ? 70 : 300),
                              .rows = 3 + random_size(counter, *counter % 5 ? 70 : 300),
                              .columns = random_size(counter, 280),
                              .first_row = random_size(counter, 3) - 1,
                              .sparse = true,
                              .accumulate = random_size(counter, 2) == 1};
    float density = (float)random_size(counter, 5) / 5 - 0.15f;
    size_t inputs = padded(product.rows), units = padded(product.columns);
    product.inputs =
        (struct matrix){random_floats(product.cases * inputs, density, counter), inputs};
    product.units = (struct matrix){random_floats(product.cases * units, density, counter), units};
    product.weights = random_floats(product.rows * units, 1, counter);
    return product;
}

/* Each product sums over one of three indices; this is the number that lacks that index. */
static float *element(const struct product *p, enum product_kind kind, const size_t at[3])
{
    size_t input = at[PRODUCT_FORWARD], unit = at[PRODUCT_BACKWARD], row = at[PRODUCT_OUTER];
    if (kind == PRODUCT_FORWARD)
        return matrix_row(p->units, row) + unit;
    if (kind == PRODUCT_BACKWARD)
        return matrix_row(p->inputs, row) + input;
    struct panel panel = panel_holding(p->columns, unit);
    return p->weights + panel_offset(panel, p->rows, p->first_row + input) + unit - panel.first;
}

static void count_piece(void *context, const struct piece *piece)
{
    *(atomic_size_t *)context += piece->rows * piece->panel.width;
}

static void check_product(struct engine *engine, struct product *product)
{
    enum product_kind kind = product->kind, first = (kind + 1) % 3, second = (kind + 2) % 3;
    size_t ends[3] = {product->rows - product->first_row, product->columns, product->cases}, at[3];
    AUTO_FREE double *expected = NEW(double, ends[first] * ends[second]);
    double *next = expected;
    for (at[first] = 0; at[first] < ends[first]; at[first]++) {
        for (at[second] = 0; at[second] < ends[second]; at[second]++, next++) {
            at[kind] = 0;
            *next = product->accumulate ? *element(product, kind, at) : 0;
            for (; at[kind] < ends[kind]; at[kind]++)
                *next += (double)*element(product, first, at) * *element(product, second, at);
        }
    }
    atomic_size_t finished = 0;
    product->finish = count_piece;
    product->context = &finished;
    multiply(engine, product);

    size_t sizes[] = {ends[2] * padded(ends[1]), ends[2] * padded(ends[0]),
                      ends[0] * padded(ends[1])};
    assert_int_equal(finished, sizes[kind]);
    next = expected;
    at[kind] = 0;
    for (at[first] = 0; at[first] < ends[first]; at[first]++)
        for (at[second] = 0; at[second] < ends[second]; at[second]++)
            assert_near(*element(product, kind, at), *next++, 1e-4);
}

static void products_agree_with_plain_loops(void **state)
{
    uint64_t counter = 0;
    FOR_EACH_KERNELS (kernels) {
        for (size_t threads = 1; threads <= 3; threads += 2) {
            struct engine *engine = engine_create(kernels, threads);
            for (int round = 0; round < 24; round++) {
                struct product product = random_product(round % 3, &counter);
                check_product(engine, &product);
                floats_destroy(product.inputs.values);
                floats_destroy(product.units.values);
                floats_destroy(product.weights);
            }
            engine_destroy(engine);
        }
    }
}

static void panels_cover_every_column_once(void **state)
{
    for (size_t columns = 1; columns < 2000; columns += 7) {
        size_t next = 0;
        for (size_t index = 0; index < panel_count(columns); index++) {
            struct panel panel = panel_at(columns, index);
            assert_int_equal(panel.first, next);
            assert_in_range(panel.width, LINE, PANEL_WIDTH);
            for (; next < panel.first + panel.width; next++)
                assert_int_equal(panel_holding(columns, next).first, panel.first);
        }
        assert_int_equal(next, padded(columns));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_agree_with_plain_loops),
        cmocka_unit_test(panels_cover_every_column_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
