#include "client/plot.h"

#include "core/memory.h"

#include <math.h>
#include <sys/param.h>
#include <utf8proc.h>

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4, LABEL_WIDTH = 10, WIDEST = 100, BLANK_BRAILLE = 0x2800 };

struct canvas {
    const struct plot *plot;
    int columns, rows;
    unsigned char *dots, *steps; /* a Braille pattern for each character */
};

static double share_between(double value, double low, double high)
{
    return high > low ? (value - low) / (high - low) : 0.5;
}

/* In dots from the top left; one beyond the edge for whatever is outside. */
static void locate(const struct canvas *canvas, struct point point, int *x, int *y)
{
    const struct plot *plot = canvas->plot;
    int right = canvas->columns * DOTS_ACROSS - 1, bottom = canvas->rows * DOTS_DOWN - 1;
    double across = share_between(point.x, plot->low.x, plot->high.x) * right;
    double down = (1 - share_between(point.y, plot->low.y, plot->high.y)) * bottom;
    *x = (int)lround(fmin(fmax(across, -1), right + 1));
    *y = (int)lround(fmin(fmax(down, -1), bottom + 1));
}

static void mark(const struct canvas *canvas, unsigned char *layer, int x, int y)
{
    static const unsigned char bits[DOTS_DOWN][DOTS_ACROSS] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    if (x >= 0 && x < canvas->columns * DOTS_ACROSS && y >= 0 && y < canvas->rows * DOTS_DOWN)
        layer[y / DOTS_DOWN * canvas->columns + x / DOTS_ACROSS] |=
            bits[y % DOTS_DOWN][x % DOTS_ACROSS];
}

static void paint(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    int x, y, next_x, next_y;
    for (size_t i = 0; i < plot->dot_count; i++) {
        locate(canvas, plot->dots[i], &x, &y);
        mark(canvas, canvas->dots, x, y);
    }
    for (size_t i = 0; i < plot->step_count; i++) {
        struct point from = plot->steps[i], to = {plot->high.x, from.y};
        if (i + 1 < plot->step_count || plot->holds_leftwards)
            to = plot->steps[MIN(i + 1, plot->step_count - 1)];
        locate(canvas, from, &x, &y);
        locate(canvas, to, &next_x, &next_y);
        for (int between = x; between <= next_x; between++)
            mark(canvas, canvas->steps, between, plot->holds_leftwards ? next_y : y);
        for (int between = MIN(y, next_y); between <= MAX(y, next_y); between++)
            mark(canvas, canvas->steps, plot->holds_leftwards ? x : next_x, between);
    }
}

static void add_row(struct text *text, const struct canvas *canvas, const struct terminal *terminal,
                    int row)
{
    if (row == 0 || row == canvas->rows - 1)
        text_printf(text, "%*.4g ┤", LABEL_WIDTH, row ? canvas->plot->low.y : canvas->plot->high.y);
    else
        text_printf(text, "%*s │", LABEL_WIDTH, "");
    for (int at = row * canvas->columns; at < (row + 1) * canvas->columns; at++) {
        int pattern = canvas->steps[at] ? canvas->steps[at] : canvas->dots[at];
        char glyph[sizeof "⣿"] = {};
        utf8proc_encode_char(BLANK_BRAILLE + pattern, (uint8_t *)glyph);
        if (pattern)
            text_add_styled(text, terminal, canvas->steps[at] ? STYLE_GOOD : STYLE_DIM, glyph, 1);
        else
            text_add_string(text, " ");
    }
    text_add_string(text, "\n");
}

static void add_x_axis(struct text *text, const struct canvas *canvas,
                       const struct terminal *terminal)
{
    const struct plot *plot = canvas->plot;
    AUTO_TEXT struct text title = {};
    text_add_visible(&title, plot->x_title, "");
    int room = canvas->columns - 2 * LABEL_WIDTH;
    int before = MAX(room - visible_width(title.bytes), 0) / 2;
    text_printf(text, "%*s  %-*.4g%*s", LABEL_WIDTH, "", LABEL_WIDTH, plot->low.x, before, "");
    int width = text_add_styled(text, terminal, STYLE_DIM, title.bytes, room);
    bool is_whole = plot->high.x == floor(plot->high.x);
    text_printf(text, "%*.*g\n", room - before - width + LABEL_WIDTH, is_whole ? 7 : 4,
                plot->high.x);
}

void text_add_plot(struct text *text, const struct plot *plot, const struct terminal *terminal,
                   int rows)
{
    int columns = MIN(terminal->width, WIDEST) - LABEL_WIDTH - 4;
    if (columns <= 2 * LABEL_WIDTH || rows < 2)
        return;
    size_t size = (size_t)columns * rows;
    AUTO_FREE unsigned char *dots = NEW(unsigned char, size);
    AUTO_FREE unsigned char *steps = NEW(unsigned char, size);
    struct canvas canvas = {plot, columns, rows, dots, steps};
    paint(&canvas);
    for (int row = 0; row < rows; row++)
        add_row(text, &canvas, terminal, row);
    add_x_axis(text, &canvas, terminal);
}
