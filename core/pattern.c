#include "core/pattern.h"

#include "core/memory.h"

#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

struct pattern *pattern_compile(const char *source, struct error *error)
{
    int cause;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, 0, &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(cause, message, sizeof message);
        fail(error, "%s, at character %zu", message, offset);
        return NULL;
    }
    uint32_t groups;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    if (groups != 1) {
        pcre2_code_free(code);
        fail(error,
             "needs one group in parentheses around the number, got %u; write others as (?:...)",
             groups);
        return NULL;
    }
    struct pattern *pattern = NEW(struct pattern, 1);
    *pattern = (struct pattern){code, pcre2_match_data_create_from_pattern(code, NULL)};
    return pattern;
}

void pattern_destroy(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

char *pattern_next(struct pattern *pattern, const char *line, size_t *offset)
{
    if (pcre2_match(pattern->code, (PCRE2_SPTR)line, PCRE2_ZERO_TERMINATED, *offset, PCRE2_NOTEMPTY,
                    pattern->match, NULL) < 2)
        return NULL;
    const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(pattern->match);
    *offset = spans[1];
    return xasprintf("%.*s", (int)(spans[3] - spans[2]), line + spans[2]);
}
