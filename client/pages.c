/* Writing a page takes the daemon about half as long as reading it takes us, so in a long listing
 * the next page is asked for in advance. Trials are numbered without gaps, so that page starts
 * PAGE_SIZE further on, unless this one was filtered or cut short; then the guess is dropped. */
#include "client/pages.h"

#include "core/memory.h"

#include <string.h>

json_t *pages_query(const char *fields)
{
    json_t *names = json_array();
    AUTO_FREE char *copy = xstrdup(fields);
    for (char *rest = copy; rest;)
        json_array_append_new(names, json_string(strsep(&rest, " ")));
    return json_pack("{so}", "fields", names);
}

static json_int_t position(const json_t *query)
{
    return json_object_get(query, "after") ? integer_at(query, "after") : -1;
}

static bool request(struct client *client, json_t *query, json_int_t after, struct error *error)
{
    json_t *params = json_pack("{sI}", "after", after);
    json_object_update_missing(params, query);
    return client_send(client, "trial.list", client_add_study(client, params), error);
}

static json_t *receive(struct client *client, json_t *query, struct error *error)
{
    AUTO_JSON json_t *result = client_reply(client, error);
    json_t *page = json_object_get(result, "trials");
    const json_t *last = json_array_get(page, json_array_size(page) - 1);
    if (last)
        json_object_set(query, "after", json_object_get(last, "trial"));
    return json_incref(page);
}

json_t *pages_next(struct client *client, json_t *query, struct error *error)
{
    return request(client, query, position(query), error) ? receive(client, query, error) : nullptr;
}

bool pages_each(struct client *client, json_t *query, void (*take)(void *context, json_t *page),
                void *context, struct error *error)
{
    bool is_requested = false, was_whole = false;
    for (;;) {
        json_int_t guess = position(query) + PAGE_SIZE;
        bool guesses = was_whole;
        if ((!is_requested && !request(client, query, position(query), error)) ||
            (guesses && !request(client, query, guess, error)))
            return false;
        AUTO_JSON json_t *page = receive(client, query, error);
        was_whole = position(query) == guess;
        is_requested = guesses && was_whole;
        if (guesses && !was_whole && client->rpc)
            json_decref(client_reply(client, &(struct error){}));
        if (!page)
            return false;
        take(context, page);
        if (!json_array_size(page))
            return true;
    }
}
