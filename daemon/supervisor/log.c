#include "daemon/supervisor/log.h"

#include "core/memory.h"
#include "daemon/supervisor/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static char *part_path(const char *folder, int64_t part)
{
    return xasprintf("%s/" LOG_PREFIX "%" PRId64, folder, part);
}

static void open_part(struct log_writer *log)
{
    int64_t part = log->size / LOG_PART_SIZE;
    AUTO_FREE char *path = part_path(".", part);
    AUTO_FREE char *stale = part_path(".", part - 2);
    if (part > 2)
        unlink(stale);
    log->file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

void log_write(struct log_writer *log, const char *bytes, size_t length)
{
    while (length) {
        if (log->file <= 0)
            open_part(log);
        size_t room = LOG_PART_SIZE - log->size % LOG_PART_SIZE;
        ssize_t written = write(log->file, bytes, MIN(length, room));
        if (written <= 0)
            return;
        log->size += written;
        bytes += written;
        length -= written;
        if ((size_t)written == room) {
            close(log->file);
            log->file = 0;
        }
    }
}

static int64_t log_size(const char *folder)
{
    int64_t size = 0;
    DIR *entries = opendir(folder);
    for (struct dirent *entry; entries && (entry = readdir(entries));) {
        struct stat status;
        if (strncmp(entry->d_name, LOG_PREFIX, strlen(LOG_PREFIX)) == 0 &&
            fstatat(dirfd(entries), entry->d_name, &status, 0) == 0) {
            int64_t part = strtoll(entry->d_name + strlen(LOG_PREFIX), nullptr, 10);
            size = MAX(size, part * LOG_PART_SIZE + status.st_size);
        }
    }
    if (entries)
        closedir(entries);
    return size;
}

/* Adds what one part holds from `offset` on. */
static bool read_part(const char *folder, int64_t offset, size_t limit, struct text *text)
{
    AUTO_FREE char *path = part_path(folder, offset / LOG_PART_SIZE);
    AUTO_FREE char *bytes = xmalloc(limit);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = pread(file, bytes, limit, offset % LOG_PART_SIZE);
    close(file);
    text_add(text, bytes, MAX(length, 0));
    return length > 0;
}

void log_read(const char *folder, int64_t offset, size_t limit, struct log_piece *piece)
{
    int64_t size = log_size(folder), last_part = (size - 1) / LOG_PART_SIZE;
    int64_t wanted = offset < 0 ? MAX(size + offset, 0) : MIN(offset, size), from = wanted;
    if (from >= LOG_PART_SIZE)
        from = MAX(from, (last_part - 1) * LOG_PART_SIZE);
    *piece = (struct log_piece){.skipped = from - wanted};
    struct text *text = &piece->text;
    text_add_string(text, "");
    while (text->length < limit &&
           read_part(folder, from + (int64_t)text->length, limit - text->length, text))
        continue;
    piece->is_last = from + (int64_t)text->length >= size;
    /* The next piece takes the last character, which may have been cut in two. */
    if (!piece->is_last && text->length > 4 && text->bytes[text->length - 1] & 0x80)
        for (int i = 0; i < 4 && (text->bytes[--text->length] & 0xc0) == 0x80; i++)
            continue;
    piece->next = from + (int64_t)text->length;
}
