#include "client/follow.h"

#include "client/progress.h"
#include "client/results.h"
#include "core/clock.h"
#include "core/memory.h"

#include <poll.h>
#include <signal.h>
#include <string.h>

enum { RETRY_MILLISECONDS = 100, INTERRUPTED_STATUS = 128 + SIGINT };

/* Seconds between frames: at least, on a terminal; and at most, on one and in a log. */
constexpr double frame_interval = 0.2;
constexpr double tick_interval = 1;
constexpr double log_interval = 30;

static volatile sig_atomic_t interrupted;

struct follower {
    struct client *client;
    struct client watcher; /* a connection of its own, since a call would drop notifications */
    const struct view *view;
    FILE *stream;
    json_t *study;
    json_t *logged_best;
    double drawn;    /* when the last frame was */
    int drawn_lines; /* on a terminal */
    bool is_changed, is_away;
};

static void note_interrupt(int signal)
{
    interrupted = true;
}

static void add_plain_frame(const struct follower *follower, struct text *frame)
{
    struct terminal terminal = terminal_of(follower->stream);
    text_add_progress(frame, follower->study, &terminal);
    text_add_string(frame, "\n");
}

static void redraw(struct follower *follower)
{
    AUTO_TEXT struct text frame = {}, screen = {};
    if (follower->view)
        follower->view->draw(follower->view->context, follower->study, &frame);
    else
        add_plain_frame(follower, &frame);
    text_add_string(&screen, "\r");
    if (follower->drawn_lines)
        text_printf(&screen, "\033[%dA", follower->drawn_lines);
    follower->drawn_lines = 0;
    for (char *rest = frame.bytes; rest && *rest; follower->drawn_lines++)
        text_printf(&screen, "\033[K%s\n", strsep(&rest, "\n"));
    fprintf(follower->stream, "%s\033[J", screen.bytes);
}

/* A log gets a line for each new best, and otherwise few. */
static bool is_worth_logging(struct follower *follower)
{
    json_t *best = json_object_get(follower->study, "best");
    bool is_new = !json_same(best, follower->logged_best);
    json_decref(follower->logged_best);
    follower->logged_best = json_incref(best);
    return is_new || progress_of(follower->study).is_over ||
           clock_steady() >= follower->drawn + log_interval;
}

static void draw(struct follower *follower)
{
    follower->is_changed = false;
    if (terminal_of(follower->stream).width) {
        redraw(follower);
    } else if (is_worth_logging(follower)) {
        AUTO_TEXT struct text frame = {};
        add_plain_frame(follower, &frame);
        fputs(frame.bytes, follower->stream);
    } else {
        return;
    }
    fflush(follower->stream);
    follower->drawn = clock_steady();
}

/* Takes over `study`. */
static bool adopt(struct follower *follower, json_t *study)
{
    if (!study)
        return false;
    json_decref(follower->study);
    follower->study = study;
    follower->is_changed = true;
    follower->is_away = false;
    return true;
}

/* Takes in notifications until a frame is due. While none come, the time still goes on. */
static bool listen_a_while(struct follower *follower, struct error *error)
{
    struct client *watcher = &follower->watcher;
    double start = clock_steady();
    while (!interrupted && !progress_of(follower->study).is_over) {
        double deadline = start + (follower->is_changed ? frame_interval : tick_interval);
        if (clock_steady() >= deadline)
            return follower->is_changed ||
                   adopt(follower, client_call_study(watcher, "study.get", nullptr, error));
        AUTO_JSON json_t *message =
            rpc_receive(watcher->rpc, clock_milliseconds_until(deadline), error);
        if (!message) {
            client_disconnect(watcher);
            return false;
        }
        const json_t *change = json_object_get(message, "params");
        if (json_object_get(change, "deleted"))
            return fail_as(error, ERROR_NOT_FOUND, "%s was deleted", watcher->study);
        adopt(follower, json_incref(json_object_get(change, "study")));
    }
    return true;
}

bool follow_may_retry(const struct client *client)
{
    if (!client->rpc)
        poll(nullptr, 0, RETRY_MILLISECONDS);
    return !client->rpc;
}

static bool advance(struct follower *follower, struct error *error)
{
    struct client *watcher = &follower->watcher;
    bool was_connected = watcher->rpc;
    if (was_connected
            ? listen_a_while(follower, error)
            : adopt(follower, client_call_study(watcher, "study.watch", nullptr, error))) {
        draw(follower);
        return true;
    }
    if (!follower->study || !follow_may_retry(watcher))
        return false;
    client_disconnect(follower->client);
    if (!was_connected && !follower->is_away) {
        say("The daemon is gone. Waiting until \"hpsd start\" brings it back.\n");
        follower->is_away = true;
        follower->drawn_lines = 0;
    }
    return true;
}

/* The study once it is over, or as it last was if the user pressed Ctrl-C. */
static json_t *follow_study(struct client *client, const struct view *view, struct error *error)
{
    struct follower follower = {.client = client,
                                .watcher = {.arguments = client->arguments, .study = client->study},
                                .view = view,
                                .stream = view ? view->stream : stderr};
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND},
              &before);
    bool going = advance(&follower, error);
    while (going && !interrupted && !progress_of(follower.study).is_over)
        going = advance(&follower, error);
    sigaction(SIGINT, &before, nullptr);
    client_disconnect(&follower.watcher);
    json_decref(follower.logged_best);
    if (interrupted)
        client->exit_status = INTERRUPTED_STATUS;
    if (going)
        return follower.study;
    json_decref(follower.study);
    return nullptr;
}

bool follow_and_conclude(struct client *client, const struct view *view, struct error *error)
{
    AUTO_JSON json_t *study = follow_study(client, view, error);
    if (!study)
        return false;
    if (progress_of(study).is_over)
        return print_outcome(client, study, error);
    AUTO_FREE char *watch = client_suggest(client, "watch");
    AUTO_FREE char *cancel = client_suggest(client, "cancel");
    say("The study keeps running.\n  Follow it:  %s\n  End it:     %s\n", watch, cancel);
    return true;
}
