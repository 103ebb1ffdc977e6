/* trial.ask and trial.enqueue: claims on behalf of a caller. */
#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/study/claim.h"
#include "daemon/study/view.h"

enum { LONGEST_TOKEN = 200 };

struct asking {
    struct claim claim;
    struct call *call;
};

static void after_claim(void *context, const struct trial *trial, const struct error *error)
{
    AUTO_FREE struct asking *asking = context;
    struct call *call = asking->call;
    if (error) {
        call_fail(call, error);
        return;
    }
    AUTO_FREE char *view = view_trial(call->daemon, &call->study->spec->goals, trial);
    call_reply_text(call, view);
}

static bool claim_for(struct call *call, json_t *enqueue, const char *token)
{
    struct asking *asking = NEW(struct asking, 1);
    asking->call = call;
    asking->claim =
        (struct claim){.enqueue = enqueue, .token = token, .done = after_claim, .context = asking};
    claim_submit(call->study, &asking->claim);
    return true;
}

bool api_trial_ask(struct call *call)
{
    const char *token = nullptr;
    if (!field_string(&call->params, "token", &token))
        return false;
    if (json_string_length(field(&call->params, "token")) > LONGEST_TOKEN)
        return field_fail(&call->params, "token", "longer than %d bytes", LONGEST_TOKEN);
    if (spec_runs_trials(call->study->spec))
        return fail_as(&call->error, ERROR_CONFLICT,
                       "the daemon runs this study's trials; to ask and tell, submit a spec with "
                       "neither \"command\" nor \"trainer\"");
    return claim_for(call, nullptr, token);
}

bool api_trial_enqueue(struct call *call)
{
    return field_required(&call->params, "params") &&
           claim_for(call, field(&call->params, "params"), nullptr);
}
