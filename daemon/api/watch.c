#include "daemon/api/watch.h"

#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/study/view.h"

#include <inttypes.h>
#include <poll.h>

/* More trials than this in one change, as in an import, are announced as one change of the study.
 */
enum { MOST_ANNOUNCED = 1000 };

struct watch {
    LIST_ENTRY(watch) link;
    struct connection *connection;
    int64_t study, sequence;
    int64_t round; /* of the last notification that it got */
};

static struct watch *find(const struct connection *connection, int64_t study)
{
    struct watch *watch;
    LIST_FOREACH (watch, &connection->server->watches, link)
        if (watch->connection == connection && (!study || watch->study == study))
            return watch;
    return nullptr;
}

bool api_study_watch(struct call *call)
{
    if (!find(call->connection, call->study->record.id)) {
        struct watch *watch = NEW(struct watch, 1);
        *watch = (struct watch){.connection = call->connection, .study = call->study->record.id};
        LIST_INSERT_HEAD(&call->connection->server->watches, watch, link);
    }
    call_reply(call, view_study(call->study));
    return true;
}

void watch_forget(struct server *server, const struct connection *connection)
{
    for (struct watch *watch = LIST_FIRST(&server->watches), *next; watch; watch = next) {
        next = LIST_NEXT(watch, link);
        if (watch->connection == connection) {
            LIST_REMOVE(watch, link);
            free(watch);
        }
    }
}

bool watch_is_over(const struct connection *connection)
{
    /* Only a peer that has closed both ways raises POLLHUP. */
    struct pollfd peer = {};
    uv_fileno((const uv_handle_t *)&connection->pipe, &peer.fd);
    return !find(connection, 0) || poll(&peer, 1, 0) > 0;
}

/* `key` names what goes beside the study, if anything, and `value` is JSON text. */
static void notify(struct server *server, const struct study *study, const char *key,
                   const char *value)
{
    AUTO_JSON json_t *view = view_study(study);
    AUTO_TEXT struct text members = {};
    text_add_string(&members, "\"study\":");
    text_add_json(&members, view);
    if (key) {
        text_add_key(&members, key);
        text_add_string(&members, value);
    }
    /* Sending may close a connection and so free any watch, which is why the walk starts again. */
    int64_t round = ++server->notifications;
    for (struct watch *watch = LIST_FIRST(&server->watches); watch;) {
        if (watch->study != study->record.id || watch->round == round) {
            watch = LIST_NEXT(watch, link);
            continue;
        }
        struct connection *connection = watch->connection;
        struct text message = {};
        watch->round = round;
        text_printf(
            &message,
            "{\"jsonrpc\":\"2.0\",\"method\":\"study.changed\",\"params\":{\"sequence\":%" PRId64
            ",%s}}",
            ++watch->sequence, members.bytes);
        connection_send(connection, &message);
        if (connection->is_closing)
            watch = LIST_FIRST(&server->watches);
    }
}

static bool is_watched(const struct server *server, const struct study *study)
{
    const struct watch *watch;
    LIST_FOREACH (watch, &server->watches, link)
        if (watch->study == study->record.id)
            return true;
    return false;
}

void watch_announce(struct server *server, const struct change *change)
{
    const struct study *study = change->study;
    if (!is_watched(server, study))
        return;
    if (study->progress.state == STUDY_DELETED) {
        if (change->is_notable)
            notify(server, study, "deleted", "true");
        return;
    }
    for (size_t i = 0; i < json_array_size(change->reports); i++) {
        AUTO_FREE char *report = json_text(json_array_get(change->reports, i));
        notify(server, study, "report", report);
    }
    size_t trials = change->moved.count <= MOST_ANNOUNCED ? change->moved.count : 0;
    for (size_t i = 0; i < trials; i++) {
        AUTO_FREE char *trial =
            view_trial(study->daemon, &study->spec->goals, change->moved.items[i]);
        notify(server, study, "trial", trial);
    }
    if (!trials && (change->is_notable || change->moved.count))
        notify(server, study, nullptr, nullptr);
}
