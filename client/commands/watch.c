#include "client/columns.h"
#include "client/follow.h"
#include "client/pages.h"
#include "client/progress.h"
#include "client/scores.h"
#include "core/clock.h"

#include <sys/param.h>

enum {
    TALLEST_PLOT = 12,
    OTHER_LINES = 8, /* headings, the x axis, gaps and the cursor's own */
};

constexpr double seconds_between_specs = 2;

struct screen {
    struct client *client;
    struct spec *spec;
    double spec_due; /* when to ask for it again */
    struct scores scores;
    json_int_t scored; /* how many finished trials the scores have seen */
};

static void add_heading(struct text *frame, const json_t *study, const struct terminal *terminal)
{
    AUTO_TEXT struct text name = {}, counts = {};
    text_add_visible(&name, string_at(study, "name"), "");
    text_add_string(&counts, "  ");
    text_add_state_counts(&counts, study);
    int room = terminal->width - 1;
    room -= text_add_styled(frame, terminal, STYLE_BOLD, name.bytes, room);
    text_add_styled(frame, terminal, STYLE_DIM, counts.bytes, room);
    text_add_string(frame, "\n");
    text_add_progress(frame, study, terminal);
    text_add_string(frame, "\n\n");
}

static void add_running(struct text *frame, struct screen *screen, struct terminal terminal,
                        int rows)
{
    AUTO_JSON json_t *query = pages_query(COLUMN_FIELDS " started");
    json_object_update_new(query, json_pack("{sssi}", "state", "running", "limit", rows));
    AUTO_JSON json_t *trials = pages_next(screen->client, query, &(struct error){});
    size_t index;
    json_t *trial;
    json_array_foreach (trials, index, trial)
        json_object_set_new(trial, "seconds",
                            json_finite(round(clock_unix() - number_at(trial, "started"))));
    if (!json_array_size(trials))
        return;
    terminal.width--;
    struct listing *listing = trials_listing(screen->spec, trials, DETAIL_RUNNING, terminal);
    text_add_string(frame, "\n");
    listing_render(listing, frame);
    listing_destroy(listing);
}

/* An update may bring other columns, and make other trials feasible. A quiet study is drawn from a
 * reply that has its spec; a busy one from notifications, which lack it. */
static void follow_spec(struct screen *screen, const json_t *study)
{
    struct error ignored;
    AUTO_JSON json_t *fetched = nullptr;
    if (!json_object_get(study, "spec")) {
        if (clock_steady() < screen->spec_due && !progress_of(study).is_over)
            return;
        study = fetched = client_call_study(screen->client, "study.get", nullptr, &ignored);
    }
    screen->spec_due = clock_steady() + seconds_between_specs;
    json_t *source = json_object_get(study, "spec");
    struct spec *spec = source && !json_equal(source, screen->spec->source)
                            ? spec_parse(source, &ignored)
                            : nullptr;
    if (!spec)
        return;
    scores_clear(&screen->scores);
    spec_release(screen->spec);
    screen->spec = spec;
    screen->scores = (struct scores){.goals = &spec->goals};
    screen->scored = 0;
}

/* A call that fails leaves its part as it was, or out: the follower reports what is wrong. */
static void draw(void *context, const json_t *study, struct text *frame)
{
    struct screen *screen = context;
    struct terminal terminal = terminal_of(stdout);
    struct progress progress = progress_of(study);
    follow_spec(screen, study);
    if (progress.finished != screen->scored &&
        scores_update(&screen->scores, screen->client, &(struct error){}))
        screen->scored = progress.finished;
    int rows = terminal.height - OTHER_LINES, plot_rows = MIN(rows * 2 / 3, TALLEST_PLOT);
    add_heading(frame, study, &terminal);
    text_add_scores(frame, &screen->scores, &terminal, plot_rows);
    if (progress.running && rows > plot_rows)
        add_running(frame, screen, terminal, rows - plot_rows);
}

static bool run(struct client *client, struct error *error)
{
    struct screen screen = {.client = client, .spec = client_spec(client, nullptr, error)};
    if (!screen.spec)
        return false;
    screen.scores.goals = &screen.spec->goals;
    bool ended = follow_and_conclude(
        client, client->arguments.json ? nullptr : &(struct view){draw, &screen, stdout}, error);
    scores_clear(&screen.scores);
    spec_release(screen.spec);
    return ended;
}

const struct subcommand subcommand_watch = {
    .name = "watch",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Follow a study live: progress, a plot and the running trials",
    .examples = "hpsctl watch fashion",
    .run = run,
};
