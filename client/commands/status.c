/* All studies, one study or one trial, by how many operands there are. */
#include "client/format.h"
#include "client/listing.h"
#include "client/progress.h"
#include "client/results.h"
#include "client/state.h"
#include "core/memory.h"

static void list_study(struct listing *listing, const json_t *study, bool exact)
{
    struct progress progress = progress_of(study);
    const char *state = string_at(study, "state");
    AUTO_TEXT struct text count = {}, best = {};
    text_add_trial_count(&count, &progress);
    text_add_best(&best, study, exact);
    listing_add(listing, STYLE_PLAIN, "%s", string_at(study, "name"));
    listing_add(listing, state_style(state), "%s", state);
    listing_add(listing, STYLE_PLAIN, "%s", count.bytes);
    listing_add_value(listing, STYLE_PLAIN,
                      json_object_get(json_object_get(study, "counts"), "running"));
    listing_add(listing, STYLE_PLAIN, "%s", format_duration(progress.seconds).text);
    listing_add(listing, STYLE_PLAIN, "%s", best.length ? best.bytes : "-");
}

static void print_studies(const json_t *studies)
{
    static const char *const titles[] = {"study", "state", "trials", "running", "time", "best"};
    struct terminal terminal = terminal_of(stdout);
    struct listing *listing = listing_create(terminal);
    for (size_t i = 0; i < COUNT(titles); i++)
        listing_add_column(listing, titles[i]);
    for (size_t i = 0; i < json_array_size(studies); i++)
        list_study(listing, json_array_get(studies, i), !terminal.width);
    listing_print(listing);
    listing_destroy(listing);
}

static bool show_all(struct client *client, struct error *error)
{
    AUTO_JSON json_t *result = client_call(client, "study.list", nullptr, error);
    if (!result || client_printed_json(client, result))
        return result;
    const json_t *studies = json_object_get(result, "studies");
    if (arguments_option(&client->arguments, "names"))
        for (size_t i = 0; i < json_array_size(studies); i++)
            show("%s\n", string_at(json_array_get(studies, i), "name"));
    else if (json_array_size(studies))
        print_studies(studies);
    else
        say("There are no studies yet. Start one with: hpsctl submit space.json\n");
    return true;
}

static void print_study(const struct client *client, const json_t *study)
{
    struct progress progress = progress_of(study);
    const char *reason = string_at(study, "reason");
    AUTO_TEXT struct text text = {};
    text_printf(&text, "%s is %s%s%s\n\nTrials   ", string_at(study, "name"),
                string_at(study, "state"), reason ? ": " : "", reason ? reason : "");
    text_add_trial_count(&text, &progress);
    text_add_string(&text, " (");
    text_add_state_counts(&text, study);
    text_add_string(&text, ")\nTime     ");
    text_add_times(&text, study);
    if (json_is_object(json_object_get(study, "best"))) {
        text_add_string(&text, "\nBest     ");
        text_add_best(&text, study, true);
    } else if (progress.complete && json_array_size(json_object_get(study, "objectives")) > 1) {
        AUTO_FREE char *best = client_suggest(client, "best");
        text_printf(&text, "\nBest     the Pareto set: %s", best);
    } else if (progress.complete) {
        text_add_string(&text, "\nBest     none yet that meets the constraints");
    }
    show("%s\nSampler  %s, seed %lld\n", text.bytes, string_at(study, "sampler"),
         integer_at(study, "seed"));
    if (string_at(study, "warning"))
        show("Warning  %s\n", string_at(study, "warning"));
}

static bool show_study(struct client *client, struct error *error)
{
    AUTO_JSON json_t *study = client_call_study(client, "study.get", nullptr, error);
    if (!study || client_printed_json(client, study))
        return study;
    print_study(client, study);
    fflush(stdout);
    AUTO_JSON json_t *result = client_call_study(client, "study.advice", nullptr, error);
    const json_t *advice = json_object_get(result, "advice");
    for (size_t i = 0; i < json_array_size(advice); i++)
        show("Advice   %s\n", string_at(json_array_get(advice, i), "message"));
    return result;
}

static bool show_trial(struct client *client, struct error *error)
{
    json_int_t number;
    if (!client_trial_number(client, client->arguments.operands[1], &number, error))
        return false;
    AUTO_JSON json_t *trial = client_call_trial(client, "trial.get", number, error);
    if (!trial || client_printed_json(client, trial))
        return trial;
    struct spec *spec = client_spec(client, nullptr, error);
    if (!spec)
        return false;
    print_trial(client, spec, trial);
    spec_release(spec);
    return true;
}

static bool run(struct client *client, struct error *error)
{
    size_t count = client->arguments.count;
    return (count == 0 ? show_all : count == 1 ? show_study : show_trial)(client, error);
}

const struct subcommand subcommand_status = {
    .name = "status",
    .operands = "[STUDY [TRIAL]]",
    .most = 2,
    .summary = "Show all studies, one study with advice, or one trial",
    .examples = "hpsctl status\n"
                "hpsctl status fashion\n"
                "hpsctl status fashion 17",
    .options = {{"names", 0, nullptr, "list only the studies' names"}},
    .run = run,
};
