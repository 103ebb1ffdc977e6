#include "client/results.h"

#include "client/columns.h"
#include "client/format.h"
#include "client/progress.h"
#include "client/state.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

static void print_headline(const struct spec *spec, const json_t *trial)
{
    const struct goals *goals = &spec->goals;
    AUTO_TEXT struct text line = {};
    text_printf(&line, "Trial %lld, %s", integer_at(trial, "trial"), shown_state(trial));
    if (!isnan(number_at(trial, "seconds")))
        text_printf(&line, " after %s", format_duration(number_at(trial, "seconds")).text);
    /* A metric may be both an objective and a constraint. */
    AUTO_JSON json_t *results = json_object();
    for (size_t i = 0; i < goals_count(goals); i++)
        json_object_set(results, goals_metric(goals, i),
                        json_object_get(json_object_get(trial, "metrics"), goals_metric(goals, i)));
    const char *separator = ": ", *metric;
    json_t *value;
    json_object_foreach (results, metric, value) {
        text_printf(&line, "%s%s ", separator, metric);
        text_add_figure(&line, value, true);
        separator = ", ";
    }
    show("%s\n", line.bytes);
}

static void print_unmet_constraints(const struct goals *goals, const json_t *metrics)
{
    for (size_t i = 0; i < goals->constraint_count; i++) {
        const struct constraint *constraint = &goals->constraints[i];
        double value = number_at(metrics, constraint->metric);
        if (isnan(value))
            show("It has no result for %s, which a constraint needs\n", constraint->metric);
        else if (value < constraint->min)
            show("It breaks the constraint %s >= %.15g\n", constraint->metric, constraint->min);
        else if (value > constraint->max)
            show("It breaks the constraint %s <= %.15g\n", constraint->metric, constraint->max);
    }
}

void print_trial(const struct client *client, const struct spec *spec, const json_t *trial)
{
    print_headline(spec, trial);
    if (strcmp(shown_state(trial), "infeasible") == 0)
        print_unmet_constraints(&spec->goals, json_object_get(trial, "metrics"));
    show("\n");
    print_members(json_object_get(trial, "params"), "  ");
    AUTO_FREE char *command = format_command(json_object_get(trial, "command"));
    AUTO_FREE char *rerun = client_suggest(client, "rerun");
    if (string_at(trial, "error"))
        show("\nError: %s\n", string_at(trial, "error"));
    if (!*command)
        return;
    show("\n");
    if (string_at(trial, "line"))
        show("Read from  %s\n", string_at(trial, "line"));
    show("Command    %s\n", command);
    if (string_at(trial, "dir"))
        show("Files      %s\n", string_at(trial, "dir"));
    show("Rerun      %s %lld\n", rerun, integer_at(trial, "trial"));
}

static void print_ranking(const struct spec *spec, const json_t *trials)
{
    struct listing *listing = trials_listing(spec, trials, DETAIL_RANKING, terminal_of(stdout));
    listing_print(listing);
    listing_mention_hidden(listing);
    listing_destroy(listing);
}

static bool fail_without_best(const json_t *study, struct error *error)
{
    AUTO_TEXT struct text counts = {};
    text_add_state_counts(&counts, study);
    return fail_as(error, ERROR_NOT_FOUND, "%s has no %s (%s)", string_at(study, "name"),
                   progress_of(study).complete ? "complete trial that meets its constraints"
                                               : "complete trial",
                   counts.bytes);
}

static bool print_trials(struct client *client, const json_t *trials, int64_t limit,
                         struct error *error)
{
    AUTO_JSON json_t *study = nullptr;
    struct spec *spec = client_spec(client, &study, error);
    if (!spec)
        return false;
    size_t count = json_array_size(trials);
    bool is_front = count > 1 && spec->goals.objective_count > 1;
    if (count > 1)
        print_ranking(spec, trials);
    if (is_front) {
        AUTO_FREE char *status = client_suggest(client, "status");
        say("\nNone of these %zu trials beats another on all objectives.\n"
            "For one's command and files: %s TRIAL\n",
            count, status);
    } else if (count) {
        show("%s", count > 1 ? "\n" : "");
        print_trial(client, spec, json_array_get(trials, 0));
    }
    if (limit && (int64_t)count == limit && spec->goals.objective_count > 1)
        say("The Pareto set may have more, which are worse in %s; leave out -n for all of it.\n",
            goals_metric(&spec->goals, 0));
    spec_release(spec);
    return count || fail_without_best(study, error);
}

bool print_best(struct client *client, int64_t limit, struct error *error)
{
    AUTO_JSON json_t *best =
        client_call_study(client, "study.best",
                          limit ? json_pack("{sI}", "limit", (json_int_t)limit) : nullptr, error);
    return best && (client_printed_json(client, best) ||
                    print_trials(client, json_object_get(best, "trials"), limit, error));
}

static bool fail_with_outcome(const struct client *client, const json_t *study, struct error *error)
{
    const char *state = string_at(study, "state"), *reason = string_at(study, "reason");
    if (strcmp(state, "failed") != 0)
        return fail_as(error, ERROR_FAILED, "%s is %s, with no complete trial%s%s", client->study,
                       state, reason ? ": " : "", reason ? reason : "");
    AUTO_FREE char *resume = client_suggest(client, "resume"),
                   *delete = client_suggest(client, "delete");
    say("\n%s\n\n", reason);
    if (progress_of(study).complete)
        return fail_as(error, ERROR_FAILED,
                       "%s failed, and keeps its results\n  Go on, once the cause is fixed:  %s",
                       client->study, resume);
    return fail_as(error, ERROR_FAILED,
                   "%s failed, with no complete trial\n"
                   "  Go on, once the program is fixed:  %s\n"
                   "  Or, to submit it afresh:           %s",
                   client->study, resume, delete);
}

bool print_outcome(struct client *client, const json_t *study, struct error *error)
{
    struct progress progress = progress_of(study);
    bool printed = client_printed_json(client, study);
    if (!progress.complete || strcmp(string_at(study, "state"), "failed") == 0)
        return fail_with_outcome(client, study, error);
    if (string_at(study, "warning"))
        say("Warning: %s\n", string_at(study, "warning"));
    if (string_at(study, "reason"))
        say("%s is %s: %s\n", client->study, string_at(study, "state"), string_at(study, "reason"));
    if (progress.failed) {
        AUTO_FREE char *trials = client_suggest(client, "trials");
        say("%lld trial%s failed. See why with: %s --state failed\n", progress.failed,
            plural(progress.failed), trials);
    }
    if (printed)
        return true;
    say("\n");
    if (print_best(client, 0, error))
        return true;
    /* The trials may be complete but all infeasible. */
    if (error->kind == ERROR_NOT_FOUND)
        say("%s\n", error->message);
    return error->kind == ERROR_NOT_FOUND;
}
