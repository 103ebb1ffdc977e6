#include "client/listing.h"

#include "client/format.h"
#include "core/memory.h"

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

enum {
    GAP = 2,
    CROWDED_WIDTH = 24, /* of any column but the last, when not all fit */
    LEAST_LAST_WIDTH = 12,
};

struct column {
    int width;
    bool to_the_right;
};

struct cell {
    size_t start; /* in `strings` */
    int width;
    enum style style;
};

struct listing {
    struct terminal terminal;
    struct column *columns;
    size_t column_count, column_capacity;
    struct cell *cells; /* the header is the first row */
    size_t cell_count, cell_capacity;
    struct text strings, scratch;
    size_t shown; /* columns; settled by the first batch, since the header cannot change */
};

struct listing *listing_create(struct terminal terminal)
{
    struct listing *listing = NEW(struct listing, 1);
    listing->terminal = terminal;
    return listing;
}

void listing_destroy(struct listing *listing)
{
    if (!listing)
        return;
    text_clear(&listing->strings);
    text_clear(&listing->scratch);
    free(listing->columns);
    free(listing->cells);
    free(listing);
}

static struct column *add_cell(struct listing *listing, enum style style, const char *string)
{
    struct column *column = &listing->columns[listing->cell_count % listing->column_count];
    struct cell cell = {.start = listing->strings.length, .style = style};
    text_add_visible(&listing->strings, string, "");
    cell.width = visible_width(listing->strings.bytes + cell.start);
    text_add(&listing->strings, "", 1);
    column->width = MAX(column->width, cell.width);
    RESERVE(listing->cells, listing->cell_capacity, listing->cell_count + 1);
    listing->cells[listing->cell_count++] = cell;
    return column;
}

void listing_add_column(struct listing *listing, const char *title)
{
    RESERVE(listing->columns, listing->column_capacity, listing->column_count + 1);
    listing->columns[listing->column_count++] = (struct column){};
    add_cell(listing, STYLE_BOLD, title);
}

void listing_add(struct listing *listing, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *string = xvasprintf(format, arguments);
    va_end(arguments);
    add_cell(listing, style, string);
}

void listing_add_value(struct listing *listing, enum style style, const json_t *value)
{
    listing->scratch.length = 0;
    text_add_figure(&listing->scratch, value, !listing->terminal.width);
    struct column *column =
        add_cell(listing, value ? style : STYLE_DIM, value ? listing->scratch.bytes : "-");
    column->to_the_right |= json_is_number(value);
}

/* Narrows the columns to the terminal, and returns how many of the first `count` fit. */
static size_t fit(struct listing *listing, size_t count)
{
    int room = listing->terminal.width, wanted = -GAP;
    for (size_t i = 0; i < count; i++)
        wanted += listing->columns[i].width + GAP;
    if (!room || wanted <= room)
        return count;
    for (size_t i = 0; i < count; i++) {
        struct column *column = &listing->columns[i];
        bool is_last = i + 1 == count && !column->to_the_right;
        column->width = MIN(column->width, is_last ? MAX(room, LEAST_LAST_WIDTH) : CROWDED_WIDTH);
        if (i && column->width > room)
            return i;
        room -= column->width + GAP;
    }
    return count;
}

static void add_spaces(struct text *text, int count)
{
    static const char spaces[] = "                ";
    for (; count > 0; count -= (int)strlen(spaces))
        text_add(text, spaces, MIN((size_t)count, strlen(spaces)));
}

static void render_row(const struct listing *listing, const struct cell *cells, struct text *text)
{
    size_t start = text->length;
    int owed = 0; /* spaces, which are written only once something follows them */
    for (size_t i = 0; i < listing->shown; i++) {
        const struct column *column = &listing->columns[i];
        int spare = MAX(column->width - cells[i].width, 0);
        if (!cells[i].width) {
            owed += column->width + GAP;
            continue;
        }
        add_spaces(text, owed + (column->to_the_right ? spare : 0));
        int width = text_add_styled(text, &listing->terminal, cells[i].style,
                                    listing->strings.bytes + cells[i].start, column->width);
        owed = GAP + (column->to_the_right ? 0 : column->width - width);
    }
    text_add_string(text, text->length > start ? "\n" : "");
}

void listing_render(struct listing *listing, struct text *text)
{
    listing->shown = fit(listing, listing->shown ? listing->shown : listing->column_count);
    text_add_string(text, "");
    for (size_t first = 0; first < listing->cell_count; first += listing->column_count)
        render_row(listing, &listing->cells[first], text);
    listing->cell_count = listing->strings.length = 0;
}

void listing_print(struct listing *listing)
{
    AUTO_TEXT struct text text = {};
    listing_render(listing, &text);
    fputs(text.bytes, stdout);
}

void listing_mention_hidden(const struct listing *listing)
{
    json_int_t hidden = (json_int_t)(listing->column_count - listing->shown);
    if (hidden)
        say("%lld more column%s did not fit; to see all, add: | less -S\n", hidden, plural(hidden));
}

void print_members(const json_t *object, const char *indent)
{
    struct listing *listing = listing_create((struct terminal){});
    listing_add_column(listing, "");
    listing_add_column(listing, "");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value) {
        AUTO_TEXT struct text text = {};
        text_add_value(&text, value);
        listing_add(listing, STYLE_PLAIN, "%s%s", indent, name);
        listing_add(listing, STYLE_PLAIN, "%s", text.bytes);
    }
    listing_print(listing);
    listing_destroy(listing);
}
