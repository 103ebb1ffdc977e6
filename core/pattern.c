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
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, 0, &cause, &offset, nullptr);
    if (!code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(cause, message, sizeof message);
        fail(error, "%s, at character %zu", message, offset);
        return nullptr;
    }
    uint32_t groups;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    if (groups != 1) {
        pcre2_code_free(code);
        fail(error,
             "needs one group in parentheses around the number, got %u; write others as (?:...)",
             groups);
        return nullptr;
    }
    struct pattern *pattern = NEW(struct pattern, 1);
    *pattern = (struct pattern){code, pcre2_match_data_create_from_pattern(code, nullptr)};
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

static bool matches(struct pattern *pattern, const char *line, size_t offset)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)line, PCRE2_ZERO_TERMINATED, offset,
                       PCRE2_NOTEMPTY, pattern->match, nullptr) == 2;
}

struct mention pattern_find(struct pattern *pattern, const char *line)
{
    if (!matches(pattern, line, 0))
        return (struct mention){.kind = MENTION_NONE};
    const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(pattern->match);
    const char *start = line + spans[2], *end = line + spans[3];
    /* What the pattern spells out beside its group, the user has chosen to leave out. */
    bool is_cut = (spans[2] == spans[0] && numeral_began_earlier(line, start, end)) ||
                  (spans[3] == spans[1] && numeral_goes_on(start, end));
    if (matches(pattern, line, spans[1]))
        return (struct mention){.kind = MENTION_TWICE};
    AUTO_FREE char *group = xasprintf("%.*s", (int)(end - start), start);
    struct mention mention = mention_of_number(group);
    if (mention.kind > MENTION_BLANK && is_cut)
        mention.kind = MENTION_CUT;
    if (!*mention.unit.name)
        mention.unit = numeral_unit(end);
    return mention;
}
