/* Writing a page takes the daemon about as long as reading it takes us, so in a long listing the
 * next page is asked for in advance. Trials are numbered without gaps, which tells where it starts.
 */
#include "client/pages.h"

static json_int_t position(const json_t *query)
{
    return json_object_get(query, "after") ? integer_at(query, "after") : -1;
}

static bool request(struct client *client, json_t *query, json_int_t after, struct error *error)
{
    json_t *params = json_pack("{sosb}", "study", json_lossy(client->study), "brief", true);
    json_object_update(params, query);
    json_object_set_new(params, "after", json_integer(after));
    return client_send(client, "trial.list", params, error);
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
    return request(client, query, position(query), error) ? receive(client, query, error) : NULL;
}

bool pages_each(struct client *client, json_t *query, void (*take)(void *context, json_t *page),
                void *context, struct error *error)
{
    for (bool is_requested = false, looks_ahead = false;;) {
        json_int_t following = position(query) + PAGE_SIZE;
        if ((!is_requested && !request(client, query, position(query), error)) ||
            (looks_ahead && !request(client, query, following, error)))
            return false;
        AUTO_JSON json_t *page = receive(client, query, error);
        is_requested = looks_ahead && position(query) == following;
        if (looks_ahead && !is_requested && client->rpc)
            json_decref(client_reply(client, &(struct error){0}));
        looks_ahead = position(query) == following;
        if (page)
            take(context, page);
        if (!json_array_size(page))
            return page;
    }
}
