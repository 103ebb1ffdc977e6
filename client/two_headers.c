#include "client/two_headers.h"

#include "client/cell.h"
#include "core/gzip.h"
#include "core/memory.h"
#include "core/suggest.h"
#include "core/table/byte_order_mark.h"
#include "core/table/records.h"

#include <string.h>

/* "params" alone proves nothing: it may head the sizes of models. */
static bool names_parameter(const struct record *rows, const struct space *space)
{
    for (size_t i = 0; i < rows[0].count; i++)
        if (strcmp(record_cell(&rows[0], i), "params") == 0 &&
            name_index(record_cell(&rows[1], i), space->names, space->count) >= 0)
            return true;
    return false;
}

static void add_titles(struct text *text, const struct records *head)
{
    for (size_t i = 0; i < head->items[0].count; i++) {
        const char *group = record_cell(&head->items[0], i);
        const char *name = record_cell(&head->items[1], i);
        AUTO_FREE char *title = xasprintf("%s%s%s", group, *name ? "_" : "", name);
        AUTO_JSON json_t *cell = json_lossy(title);
        text_add(text, &head->separator, i > 0);
        text_add_cell(text, cell);
    }
}

static void join_headers(char **text, size_t *size, const struct space *space)
{
    size_t first_end = strcspn(*text, "\r\n");
    size_t second = first_end + strspn(*text + first_end, "\r\n");
    size_t second_end = second + strcspn(*text + second, "\r\n");
    AUTO_TEXT struct text copy = {}, joined = {};
    text_add(&copy, *text, second_end);
    struct records head;
    if (records_split(&head, copy.bytes, copy.length, &(struct error){}) && head.count == 2 &&
        names_parameter(head.items, space)) {
        add_titles(&joined, &head);
        /* The second line stays, empty, so that errors give the file's own line numbers. */
        text_add(&joined, *text + first_end, second - first_end);
        text_add(&joined, *text + second_end, *size - second_end);
        free(*text);
        *size = joined.length;
        *text = text_take(&joined);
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
        table = table_parse(text, size, error);
    } else {
        free(text);
    }
    if (!table)
        fail_within(error, "%s", path);
    return table;
}
