/* A pipe gets the output as it was kept. A terminal gets its colours and redrawn lines, but no
 * other escapes. */
#include "client/follow.h"
#include "client/terminal.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100 };

static void print_tamed(char *output, const struct terminal *terminal)
{
    AUTO_TEXT struct text text = {};
    text_add_visible(&text, strsep(&output, "\033"), "\n\r\t\b");
    while (output) {
        const char *piece = strsep(&output, "\033");
        size_t length = *piece == '[' ? 1 + strspn(piece + 1, "0123456789;?") : 0;
        if (length && piece[length] == 'm' && terminal->colour)
            text_printf(&text, "\033%.*s", (int)length + 1, piece);
        text_add_visible(&text, piece + length + (length && piece[length]), "\n\r\t\b");
    }
    fputs(text.bytes, stdout);
}

static void print_piece(const struct client *client, const json_t *piece)
{
    struct terminal terminal = terminal_of(stdout);
    AUTO_TEXT struct text output = {};
    text_add_string(&output, string_at(piece, "text"));
    if (client_printed_json(client, piece))
        return;
    if (integer_at(piece, "skipped"))
        say("[%lld bytes of output were not kept]\n", integer_at(piece, "skipped"));
    if (isatty(STDOUT_FILENO))
        print_tamed(output.bytes, &terminal);
    else
        fputs(output.bytes, stdout);
}

static bool of_one_attempt(const json_t *piece, const json_t *other)
{
    return json_equal(json_object_get(piece, "attempt"), json_object_get(other, "attempt"));
}

static bool run(struct client *client, struct error *error)
{
    bool follow = arguments_option(&client->arguments, "follow");
    json_int_t number, offset = 0;
    if (!client_trial_number(client, client->arguments.operands[1], &number, error))
        return false;
    for (AUTO_JSON json_t *last = nullptr;;) {
        json_t *piece = client_call_study(
            client, "trial.log", json_pack("{sIsI}", "trial", number, "offset", offset), error);
        if (!piece && follow && last && follow_may_retry(client))
            continue;
        if (!piece)
            return false;
        AUTO_JSON json_t *previous = last;
        last = piece;
        if (offset && !of_one_attempt(piece, previous)) {
            say("[trial %lld was started again]\n", number);
            offset = 0;
            continue;
        }
        bool has_news = *string_at(piece, "text");
        if (has_news || !previous)
            print_piece(client, piece);
        offset = integer_at(piece, "offset");
        bool is_done = json_is_true(json_object_get(piece, "done"));
        if (is_done || (!has_news && !follow)) {
            if (!offset && !client->arguments.json)
                say("Trial %lld has no output%s\n", number, is_done ? "" : " yet");
            return true;
        }
        fflush(stdout);
        if (!has_news)
            poll(nullptr, 0, POLL_MILLISECONDS);
    }
}

const struct subcommand subcommand_logs = {
    .name = "logs",
    .operands = "STUDY TRIAL",
    .least = 2,
    .most = 2,
    .summary = "Print what a trial wrote",
    .examples = "hpsctl logs fashion best\n"
                "hpsctl logs fashion 17 -f",
    .options = {{"follow", 'f', nullptr, "go on printing until the trial ends"}},
    .run = run,
};
