/* Two spirals; the curves of Hinton and Salakhutdinov's autoencoders, drawn anew; and Hochreiter
 * and Schmidhuber's addition problem. erand48 is fixed by POSIX, so they are the same anywhere. */
#include "trainer/data/generated.h"

#include "core/memory.h"
#include "trainer/data/formats.h"

#include <ctype.h>
#include <endian.h>
#include <math.h>
#include <string.h>

enum { TEST_ROWS = 10000, MOST_ELEMENTS = 1 << 29, SIDE = 28, SHORTEST_SEQUENCE = 10 };

/* One row to fill in. */
struct draw {
    unsigned short random[3];
    size_t row, length;
    void *inputs;
    float *target;
    uint32_t *steps;
};

static void draw_spiral(struct draw *draw)
{
    const double turns = 1.5, noise = 0.05;
    double radius = sqrt(0.01 + 0.99 * erand48(draw->random));
    *draw->target = (float)(draw->row % 2);
    double angle = M_PI * (2 * turns * radius + *draw->target);
    float *point = draw->inputs;
    point[0] = (float)(radius * cos(angle) + noise * (2 * erand48(draw->random) - 1));
    point[1] = (float)(radius * sin(angle) + noise * (2 * erand48(draw->random) - 1));
}

/* A round pen, whose ink fades from its centre to its rim. */
static void stamp(uint8_t *image, double x, double y)
{
    const double reach = 1.5;
    for (int row = (int)(y - reach + 1); row <= (int)(y + reach); row++) {
        for (int column = (int)(x - reach + 1); column <= (int)(x + reach); column++) {
            if (row < 0 || row >= SIDE || column < 0 || column >= SIDE)
                continue;
            double distance = sqrt((row - y) * (row - y) + (column - x) * (column - x));
            int level = (int)((1 - distance / reach) * UINT8_MAX);
            if (level > image[row * SIDE + column])
                image[row * SIDE + column] = (uint8_t)level;
        }
    }
}

/* A quadratic Bézier curve on three random points: six degrees of freedom. The points go from left
 * to right. Otherwise a curve and its reverse would be one picture, and no smooth code of six
 * numbers could name all the pictures. */
static void draw_curve(struct draw *draw)
{
    const int stamps = 64;
    const double margin = 2, least_gap = 2;
    double x[3], y[3];
    do {
        for (int i = 0; i < 3; i++) {
            x[i] = margin + (SIDE - 1 - 2 * margin) * erand48(draw->random);
            y[i] = margin + (SIDE - 1 - 2 * margin) * erand48(draw->random);
        }
    } while (x[1] < x[0] + least_gap || x[2] < x[1] + least_gap);
    for (int i = 0; i <= stamps; i++) {
        double t = (double)i / stamps, a = (1 - t) * (1 - t), b = 2 * t * (1 - t), c = t * t;
        stamp(draw->inputs, a * x[0] + b * x[1] + c * x[2], a * y[0] + b * y[1] + c * y[2]);
    }
}

static size_t between(struct draw *draw, size_t low, size_t past)
{
    return low + (size_t)(erand48(draw->random) * (double)(past - low));
}

/* Each step is a value and a marker. The target is the mean of the two marked values. */
static void draw_addition(struct draw *draw)
{
    float (*steps)[2] = draw->inputs;
    size_t length = between(draw, draw->length, draw->length + draw->length / 10);
    for (size_t step = 0; step < length; step++)
        steps[step][0] = (float)erand48(draw->random);
    size_t first = between(draw, 0, length / 10), second = between(draw, length / 10, length / 2);
    steps[first][1] = steps[second][1] = 1;
    *draw->target = (steps[first][0] + steps[second][0]) / 2;
    *draw->steps = (uint32_t)length;
}

static const struct generator {
    const char *name, *usage;
    enum task task;
    size_t rows, length; /* defaults; no length unless the rows are sequences */
    size_t width;
    bool bytes;
    void (*draw)(struct draw *draw);
} generators[] = {
    {"spirals", "spirals:ROWS", TASK_CLASSIFY, 2500, 0, 2, false, draw_spiral},
    {"curves", "curves:ROWS", TASK_AUTOENCODE, 25000, 0, SIDE * SIDE, true, draw_curve},
    {"addition", "addition:LENGTH or addition:LENGTH:ROWS, with a length of 10 or more",
     TASK_REGRESS, 50000, 50, 2, false, draw_addition},
};

const struct generator *generator_find(const char *name)
{
    for (size_t i = 0; i < COUNT(generators); i++) {
        size_t length = strlen(generators[i].name);
        if (strncmp(name, generators[i].name, length) == 0 && strchr(":", name[length]))
            return &generators[i];
    }
    return nullptr;
}

enum task generator_task(const struct generator *generator)
{
    return generator->task;
}

static void read_size(const char **at, size_t *size)
{
    if (**at == ':' && isdigit((unsigned char)(*at)[1]))
        *size = strtoul(*at + 1, (char **)at, 10);
}

static struct source *wrap(const char *name, char *content, size_t offset, bool bytes, size_t rows,
                           size_t columns)
{
    struct array_layout layout = {.kind = bytes ? 'u' : 'f',
                                  .size = bytes ? 1 : sizeof(float),
                                  .big_endian = BYTE_ORDER == BIG_ENDIAN,
                                  .dimensions = 2,
                                  .shape = {rows, columns},
                                  .offset = offset};
    struct source *source =
        array_create(content, offset + rows * columns * layout.size, &layout, nullptr);
    source->name = xstrdup(name);
    return source;
}

static struct source *draw_rows(const struct generator *generator, const char *name,
                                struct draw *draw, size_t rows)
{
    size_t steps = draw->length ? draw->length + draw->length / 10 - 1 : 0;
    size_t columns = generator->width * (steps ? steps : 1);
    size_t row_size = columns * (generator->bytes ? 1 : sizeof(float));
    size_t offset = rows * sizeof(uint32_t); /* the lengths lie before the elements */
    char *content = NEW(char, offset + rows * row_size);
    float *targets = NEW(float, rows);
    for (draw->row = 0; draw->row < rows; draw->row++) {
        draw->inputs = content + offset + draw->row * row_size;
        draw->target = &targets[draw->row];
        draw->steps = (uint32_t *)content + draw->row;
        generator->draw(draw);
    }
    struct source *source = wrap(name, content, offset, generator->bytes, rows, columns);
    source->planes = steps;
    source->lengths = steps ? (uint32_t *)content : nullptr;
    if (generator->task == TASK_AUTOENCODE)
        free(targets);
    else
        source->labels = wrap(name, (char *)targets, 0, false, rows, 1);
    return source;
}

struct source *generator_run(const struct generator *generator, const char *name, bool test,
                             struct error *error)
{
    struct draw draw = {.random = {0x330e, 0x5eed, test ? 0x7e57 : 0xda7a},
                        .length = generator->length};
    size_t rows = generator->rows;
    const char *sizes = name + strlen(generator->name);
    if (generator->length)
        read_size(&sizes, &draw.length);
    read_size(&sizes, &rows);
    rows = test ? TEST_ROWS : rows;
    if (*sizes || !rows || (generator->length && draw.length < SHORTEST_SEQUENCE))
        fail(error, "%s: expected %s", name, generator->usage);
    else if ((double)rows * (double)generator->width * fmax((double)draw.length, 1) > MOST_ELEMENTS)
        fail(error, "%s: the limit is %d values in all", name, MOST_ELEMENTS);
    else
        return draw_rows(generator, name, &draw, rows);
    return nullptr;
}
