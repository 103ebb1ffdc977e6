#include "client/columns.h"

#include "client/client.h"
#include "client/glob.h"
#include "client/pages.h"
#include "client/state.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <string.h>

static const char *const groups[] = {"params", "metrics"};
static const char *const own_titles[] = {"trial",    "state", "seconds", "step",
                                         "feasible", "error", "other"};

static bool has_column(const struct columns *columns, const char *group, const char *key)
{
    for (size_t i = 0; i < columns->count; i++) {
        const struct trial_column *column = &columns->items[i];
        if (column->group && strcmp(column->key, key) == 0 && strcmp(column->group, group) == 0)
            return true;
    }
    return false;
}

static bool is_taken(const struct columns *columns, const char *title)
{
    bool taken = name_index(title, own_titles, COUNT(own_titles)) >= 0 ||
                 matches_any_case("@(params|metrics).*", title);
    for (size_t i = 0; i < columns->count; i++)
        taken |= strcmp(columns->items[i].title, title) == 0;
    return taken;
}

static void add_titled(struct columns *columns, const char *group, const char *key, bool in_full)
{
    if (group && has_column(columns, group, key))
        return;
    in_full |= group && is_taken(columns, key);
    RESERVE(columns->items, columns->capacity, columns->count + 1);
    columns->items[columns->count++] = (struct trial_column){
        in_full ? xasprintf("%s.%s", group, key) : xstrdup(key), xstrdup(key), group};
}

static void add(struct columns *columns, const char *group, const char *key)
{
    add_titled(columns, group, key, false);
}

static void add_seen(struct columns *columns, const char *group, const json_t *trials, bool in_full)
{
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const char *key;
        json_t *value;
        json_object_foreach (json_object_get(json_array_get(trials, i), group), key, value)
            add_titled(columns, group, key, in_full);
    }
}

static bool any_has_error(const json_t *trials)
{
    for (size_t i = 0; i < json_array_size(trials); i++)
        if (string_at(json_array_get(trials, i), "error"))
            return true;
    return false;
}

struct columns columns_choose(const struct spec *spec, const json_t *trials, enum detail detail)
{
    struct columns columns = {};
    add(&columns, nullptr, "trial");
    if (detail == DETAIL_RUNNING) {
        add(&columns, nullptr, "seconds");
        add(&columns, nullptr, "step");
    }
    if (detail >= DETAIL_USUAL)
        add(&columns, nullptr, "state");
    for (size_t i = 0; i < goals_count(&spec->goals); i++)
        add(&columns, "metrics", goals_metric(&spec->goals, i));
    for (size_t i = 0; i < spec->space->count; i++)
        add(&columns, "params", spec->space->names[i]);
    /* Only its title tells an import that a parameter which is gone was no metric. */
    add_seen(&columns, "params", trials, detail == DETAIL_ALL);
    if (detail != DETAIL_RUNNING)
        add(&columns, nullptr, "seconds");
    if (detail == DETAIL_ALL) {
        add(&columns, nullptr, "step");
        add_seen(&columns, "metrics", trials, false);
    }
    if (detail == DETAIL_ALL || any_has_error(trials) ||
        (detail == DETAIL_USUAL && json_array_size(trials) == PAGE_SIZE))
        add(&columns, nullptr, "error");
    return columns;
}

void columns_clear(struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        free(columns->items[i].title);
        free(columns->items[i].key);
    }
    free(columns->items);
}

const json_t *column_value(const struct trial_column *column, const json_t *trial)
{
    const json_t *value =
        json_object_get(column->group ? json_object_get(trial, column->group) : trial, column->key);
    /* Only for a parameter is null a value like any other. */
    bool is_parameter = column->group && strcmp(column->group, "params") == 0;
    return json_is_null(value) && !is_parameter ? nullptr : value;
}

json_t *columns_leftovers(const struct columns *columns, const json_t *trial)
{
    json_t *leftovers = nullptr;
    for (size_t i = 0; i < COUNT(groups); i++) {
        const char *key;
        json_t *value;
        json_object_foreach (json_object_get(trial, groups[i]), key, value) {
            if (has_column(columns, groups[i], key))
                continue;
            leftovers = leftovers ? leftovers : json_pack("{s{}s{}}", groups[0], groups[1]);
            json_object_set(json_object_get(leftovers, groups[i]), key, value);
        }
    }
    return leftovers;
}

struct listing *columns_listing(const struct columns *columns, struct terminal terminal)
{
    struct listing *listing = listing_create(terminal);
    for (size_t i = 0; i < columns->count; i++)
        listing_add_column(listing, columns->items[i].title);
    return listing;
}

/* Of an error that quotes output, the cause and the last line say the most. */
static void list_error(const char *error, struct listing *listing)
{
    const char *last = strrchr(error, '\n');
    if (last)
        listing_add(listing, STYLE_DIM, "%.*s: %s", (int)strcspn(error, ";\n"), error, last + 1);
    else
        listing_add(listing, STYLE_DIM, "%s", error);
}

static void list_cell(const struct trial_column *column, const json_t *trial,
                      struct listing *listing)
{
    const json_t *value = column_value(column, trial);
    const char *string = json_is_string(value) ? json_string_value(value) : "";
    if (!column->group && strcmp(column->key, "error") == 0)
        list_error(string, listing);
    else if (column->group || strcmp(column->key, "state") != 0)
        listing_add_value(listing, STYLE_PLAIN, value);
    else
        listing_add(listing, state_style(shown_state(trial)), "%s", shown_state(trial));
}

void columns_list(const struct columns *columns, const json_t *trials, struct listing *listing)
{
    for (size_t row = 0; row < json_array_size(trials); row++)
        for (size_t i = 0; i < columns->count; i++)
            list_cell(&columns->items[i], json_array_get(trials, row), listing);
}

struct listing *trials_listing(const struct spec *spec, const json_t *trials, enum detail detail,
                               struct terminal terminal)
{
    struct columns columns = columns_choose(spec, trials, detail);
    struct listing *listing = columns_listing(&columns, terminal);
    columns_list(&columns, trials, listing);
    columns_clear(&columns);
    return listing;
}
