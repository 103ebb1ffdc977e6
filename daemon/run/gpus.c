#include "daemon/run/gpus.h"

#include "core/memory.h"
#include "core/process.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

constexpr double query_seconds = 30;

static bool is_listed(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(name, json_string_value(json_array_get(names, i))) == 0)
            return true;
    return false;
}

static bool is_name(const char *name)
{
    return strncmp(name, "GPU-", 4) == 0 || strncmp(name, "MIG-", 4) == 0 ||
           (*name && !name[strspn(name, "0123456789")]);
}

json_t *gpus_parse(const char *list)
{
    AUTO_JSON json_t *names = json_array();
    AUTO_FREE char *copy = xstrdup(list);
    for (char *rest = *list ? copy : nullptr; rest;) {
        char *name = strsep(&rest, ",");
        name += strspn(name, " ");
        if (!is_name(name) || is_listed(names, name) ||
            json_array_append_new(names, json_string(name)) < 0)
            return nullptr;
    }
    return json_incref(names);
}

json_t *gpus_find()
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    AUTO_JSON json_t *query =
        json_pack("[sss]", "nvidia-smi", "--query-gpu=index", "--format=csv,noheader");
    AUTO_TEXT struct text listed = {};
    struct error ignored;
    if (!visible && process_run(&(struct launch){.arguments = query}, nullptr, query_seconds,
                                &listed, &ignored) == 0) {
        for (char *at = listed.bytes; at && (at = strchr(at, '\n'));)
            *at = at[1] ? ',' : '\0';
        visible = listed.bytes;
    }
    json_t *gpus = visible ? gpus_parse(visible) : nullptr;
    return gpus ? gpus : json_array();
}

/* Only names of one kind can be told apart without asking the driver. */
static bool may_be_aliases(const char *name, const char *other)
{
    if (isdigit((unsigned char)*name) && isdigit((unsigned char)*other))
        return false;
    return *name != *other || strncmp(name, other, MIN(strlen(name), strlen(other))) == 0;
}

bool gpus_may_include(const json_t *held, const json_t *gpu, const json_t *all)
{
    const char *name = json_string_value(gpu);
    for (size_t i = 0; i < json_array_size(held); i++) {
        /* An adopted trial has its names from an earlier daemon's list. */
        const char *other = json_string_value(json_array_get(held, i));
        if (!is_listed(all, other) && may_be_aliases(name, other))
            return true;
    }
    return is_listed(held, name);
}
