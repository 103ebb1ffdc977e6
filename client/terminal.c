#include "client/terminal.h"

#include "core/memory.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>
#include <wctype.h>

enum { USUAL_WIDTH = 80, USUAL_HEIGHT = 24 };

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1", [STYLE_DIM] = "2",   [STYLE_GOOD] = "32",
    [STYLE_BAD] = "31", [STYLE_BUSY] = "36", [STYLE_WARNING] = "33",
};

struct terminal terminal_of(FILE *stream)
{
    struct winsize size;
    const char *kind = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) < 0 || (kind && strcmp(kind, "dumb") == 0))
        return (struct terminal){};
    return (struct terminal){.width = size.ws_col ? size.ws_col : USUAL_WIDTH,
                             .height = size.ws_row ? size.ws_row : USUAL_HEIGHT,
                             .colour = !no_colour || !*no_colour};
}

/* The length of the character at `string`. A stray byte is one, and comes back as WEOF. */
static size_t decode(const char *string, wint_t *character)
{
    wchar_t wide = (unsigned char)*string;
    size_t length = wide < 0x80 ? 1 : mbrtowc(&wide, string, MB_LEN_MAX, &(mbstate_t){});
    *character = length > MB_LEN_MAX ? WEOF : (wint_t)wide;
    return length > MB_LEN_MAX ? 1 : length;
}

/* Nearly all text is, and the locale's tables are slow to say so. */
static bool is_plain(wint_t character)
{
    return character >= ' ' && character <= '~';
}

static bool is_control(wint_t character)
{
    bool reorders_text = (character >= 0x202a && character <= 0x202e) ||
                         (character >= 0x2066 && character <= 0x2069);
    return character == WEOF || iswcntrl(character) || reorders_text;
}

void text_add_visible(struct text *text, const char *string, const char *kept)
{
    const char *plain = string;
    for (size_t length; *string; string += length) {
        wint_t character;
        length = decode(string, &character);
        if (is_plain(character) || !is_control(character) || strchr(kept, *string))
            continue;
        text_add(text, plain, string - plain);
        plain = string + length;
        for (size_t i = 0; i < length; i++)
            text_printf(text, "\\x%02x", (unsigned char)string[i]);
    }
    text_add(text, plain, string - plain);
}

/* The columns taken by as much of the string as fits in `room`; `*end` is where that ends. */
static int measure(const char *string, int room, const char **end)
{
    int width = 0;
    for (size_t length; *string; string += length) {
        wint_t character;
        length = decode(string, &character);
        int own = is_plain(character) ? 1 : abs(wcwidth((wchar_t)character));
        if (own > room - width)
            break;
        width += own;
    }
    *end = string;
    return width;
}

int visible_width(const char *string)
{
    return measure(string, INT_MAX, &string);
}

int text_add_styled(struct text *text, const struct terminal *terminal, enum style style,
                    const char *string, int room)
{
    const char *end;
    int width = measure(string, room, &end);
    bool is_cut = *end && room > 0, is_coloured = terminal->colour && style != STYLE_PLAIN;
    if (is_cut)
        width = measure(string, room - 1, &end) + 1;
    if (is_coloured)
        text_printf(text, "\033[%sm", style_codes[style]);
    text_add(text, string, end - string);
    text_add_string(text, is_cut ? "…" : "");
    text_add_string(text, is_coloured ? "\033[m" : "");
    return width;
}

static void print_visible(FILE *stream, const char *format, va_list arguments)
{
    AUTO_FREE char *message = xvasprintf(format, arguments);
    AUTO_TEXT struct text visible = {};
    text_add_visible(&visible, message, "\n\t");
    fputs(visible.bytes, stream);
}

void show(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_visible(stdout, format, arguments);
    va_end(arguments);
}

void say(const char *format, ...)
{
    /* Where both streams go to one place, they keep their order. */
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    print_visible(stderr, format, arguments);
    va_end(arguments);
}

void print_json(const json_t *value)
{
    /* JSON escapes the ASCII controls, but not U+0080 to U+009F, which terminals also obey. */
    AUTO_FREE char *text = json_text(value);
    const char *rest = text;
    for (const char *lead; (lead = strchr(rest, '\xc2')); rest = lead + 2)
        printf("%.*s\\u%04x", (int)(lead - rest), rest, (unsigned char)lead[1]);
    fputs(rest, stdout);
}
