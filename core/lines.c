#include "core/lines.h"

#include <string.h>

enum { LONGEST_LINE = 1 << 16, ESC = 0x1b };

static void end_line(struct lines *lines)
{
    if (lines->line.length)
        lines->deliver(lines->context, lines->line.bytes);
    text_drop(&lines->line, lines->line.length);
    lines->escape = ESCAPE_NONE;
    lines->returned = false;
}

static void draw(struct lines *lines, const char *bytes, size_t length)
{
    struct text *line = &lines->line;
    if (lines->returned)
        text_drop(line, line->length);
    lines->returned = false;
    text_add(line, bytes, length);
    if (line->length <= 2 * LONGEST_LINE)
        return;
    /* An endless line keeps its end. The cut falls on a space, lest it turn one name into another.
     */
    const char *cut = strchr(line->bytes + line->length - LONGEST_LINE, ' ');
    text_drop(line, cut ? (size_t)(cut - line->bytes) : line->length - LONGEST_LINE);
}

/* ECMA-48: ESC [ runs to a final byte, ESC ] to a bell or the next ESC, and others to one letter.
 */
static enum escape after(enum escape escape, unsigned char byte)
{
    if (escape == ESCAPE_CONTROL)
        return byte >= '@' ? ESCAPE_NONE : escape;
    if (escape == ESCAPE_STRING)
        return byte == '\a' ? ESCAPE_NONE : escape;
    if (byte == '[' || byte == ']')
        return byte == '[' ? ESCAPE_CONTROL : ESCAPE_STRING;
    return byte < '0' ? escape : ESCAPE_NONE;
}

static void control(struct lines *lines, unsigned char byte)
{
    if (byte == '\n') {
        end_line(lines);
    } else if (byte == ESC) {
        lines->escape = ESCAPE_BEGUN;
    } else if (lines->escape) {
        /* "Cursor to column" is how some progress bars go back. */
        lines->returned |= lines->escape == ESCAPE_CONTROL && byte == 'G';
        lines->escape = after(lines->escape, byte);
    } else if (byte == '\r') {
        lines->returned = true;
    } else if (byte == '\b') {
        struct text *line = &lines->line;
        while (line->length && (line->bytes[--line->length] & 0xc0) == 0x80)
            continue;
        text_add_string(line, "");
    } else {
        draw(lines, byte == '\t' ? "\t" : " ", 1);
    }
}

void lines_feed(struct lines *lines, const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;) {
        size_t plain = 0;
        while (!lines->escape && bytes + plain < end && (unsigned char)bytes[plain] >= ' ')
            plain++;
        if (plain)
            draw(lines, bytes, plain);
        else
            control(lines, *bytes);
        bytes += plain ? plain : 1;
    }
}

void lines_finish(struct lines *lines)
{
    end_line(lines);
    text_clear(&lines->line);
}
