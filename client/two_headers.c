#include "client/two_headers.h"

#include "client/cell.h"
#include "client/glob.h"
#include "core/gzip.h"
#include "core/memory.h"
#include "core/table/byte_order_mark.h"
#include "core/table/records.h"

#include <string.h>

enum { HEAD_LINES = 200 }; /* where the headers are sought */

/* "params" alone proves nothing: it may head the sizes of models. */
static bool are_two_headers(const struct record *rows, const struct space *space)
{
    for (size_t column = 0; column < rows[0].count; column++) {
        if (table_compare_names(record_cell(&rows[0], column), "params") != 0)
            continue;
        for (size_t i = 0; i < space->count; i++)
            if (table_compare_names(record_cell(&rows[1], column), space->names[i]) == 0)
                return true;
    }
    return false;
}

static void add_titles(struct text *text, const struct record *rows, char separator)
{
    const char *group = "";
    for (size_t i = 0; i < rows[0].count; i++) {
        const char *above = record_cell(&rows[0], i), *name = record_cell(&rows[1], i);
        /* pandas fills the gaps of a header that it reads back. */
        if (matches_any_case("Unnamed: *", name))
            name = "";
        /* In a spreadsheet a group is one merged cell, which is saved in its first column only. */
        if (*above || !*name)
            group = above;
        AUTO_FREE char *title = xasprintf("%s%s%s", group, *group && *name ? "_" : "", name);
        AUTO_JSON json_t *cell = json_lossy(title);
        text_add(text, &separator, i > 0);
        text_add_cell(text, cell);
    }
}

/* Lines count from 1. Past the last one, this is the end of the text. */
static size_t line_start(const char *text, size_t line)
{
    const char *at = text;
    for (; line > 1 && *at; line--) {
        at += strcspn(at, "\r\n");
        at += strncmp(at, "\r\n", 2) == 0 ? 2 : *at != '\0';
    }
    return (size_t)(at - text);
}

/* Blank lines make up for the second row, so that errors give the file's own line numbers. */
static void replace_headers(char **text, size_t *size, const struct record *rows, char separator)
{
    size_t next_line = rows[1].line + 1, rest = line_start(*text, next_line);
    AUTO_TEXT struct text joined = {};
    text_add(&joined, *text, line_start(*text, rows[0].line));
    add_titles(&joined, rows, separator);
    for (size_t line = rows[0].line; line < next_line; line++)
        text_add_string(&joined, "\r\n");
    text_add(&joined, *text + rest, *size - rest);
    free(*text);
    *size = joined.length;
    *text = text_take(&joined);
}

static void join_headers(char **text, size_t *size, const struct space *space)
{
    AUTO_TEXT struct text copy = {};
    text_add(&copy, *text, line_start(*text, HEAD_LINES));
    struct records head;
    /* The copy may end inside quotes. A real fault is found when the whole text is read. */
    records_split(&head, copy.bytes, copy.length, nullptr, &(struct error){});
    for (size_t i = 0; i + 1 < head.count; i++)
        if (are_two_headers(&head.items[i], space)) {
            replace_headers(text, size, &head.items[i], head.separator);
            break;
        }
    free(head.items);
}

struct table *two_headers_read(const char *path, const struct space *space, struct error *error)
{
    size_t size;
    char *text = gzip_read(path, &size, error);
    if (!text)
        return nullptr;
    struct table *table = nullptr;
    if (byte_order_mark_remove(&text, &size, error)) {
        join_headers(&text, &size, space);
        table = table_parse(text, size, nullptr, error);
    } else {
        free(text);
    }
    if (!table)
        fail_within(error, "%s", path);
    return table;
}
