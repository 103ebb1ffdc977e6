#include "daemon/run/job.h"

#include "core/command.h"
#include "core/file.h"
#include "core/memory.h"
#include "daemon/supervisor/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Several times the longest entry. */
enum { JOURNAL_PIECE = 256 << 10 };

char *job_path(const struct job *job, const char *name)
{
    return xasprintf("%s/%s", job->folder, name);
}

void job_describe(struct job *job, const struct trial *trial, const json_t *gpus)
{
    AUTO_FREE char *files = job_path(job, FILES_FOLDER);
    AUTO_JSON json_t *params = trial_params(trial);
    job->command = json_incref(trial->command);
    job->variables =
        command_variables(job->spec, job->study->name,
                          &(struct invocation){params, trial->number, trial->seed, files});
    if (!gpus)
        return;
    AUTO_TEXT struct text names = {};
    for (size_t i = 0; i < json_array_size(gpus); i++)
        text_printf(&names, "%s%s", i ? "," : "", json_string_value(json_array_get(gpus, i)));
    json_object_set_new(job->variables, "CUDA_VISIBLE_DEVICES",
                        json_string(names.length ? names.bytes : ""));
}

void job_clear(struct job *job)
{
    free(job->folder);
    spec_release(job->spec);
    json_decref(job->command);
    json_decref(job->variables);
}

json_t *job_environment(const struct job *job)
{
    json_t *stored = job->study->environment;
    json_t *environment = stored ? json_copy(stored) : process_environment();
    json_object_del(environment, "CUDA_VISIBLE_DEVICES");
    json_object_update(environment, job->variables);
    return environment;
}

static bool write_file(const struct job *job, const char *name, const char *content,
                       struct error *error)
{
    AUTO_FREE char *path = job_path(job, name);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool written = file >= 0 && write_all(file, content, strlen(content));
    written &= file >= 0 && close(file) == 0;
    return written || fail_errno(error, "cannot write %s", path);
}

bool job_prepare(const struct job *job, struct error *error)
{
    const struct spec *spec = job->spec;
    AUTO_JSON json_t *description =
        json_pack("{sO ss? sO sO? sf sI}",                                     //
                  "command", job->command,                                     //
                  "cwd", job->study->cwd,                                      //
                  "objective", spec->objective,                                //
                  "constraints", json_object_get(spec->source, "constraints"), //
                  "timeout", spec->timeout,                                    //
                  "memory", (json_int_t)spec->resources.memory);
    AUTO_FREE char *content = json_text(description);
    AUTO_FREE char *files = job_path(job, FILES_FOLDER);
    return folder_make(files, error) && write_file(job, JOB_FILE, content, error) &&
           write_file(job, JOURNAL_FILE, "", error);
}

bool job_revoke(const struct job *job)
{
    AUTO_FREE char *claim = job_path(job, CLAIM_FILE);
    AUTO_FREE char *description = job_path(job, JOB_FILE);
    struct stat status;
    if (mkdir(claim, 0700) == 0)
        return true;
    if (errno == EEXIST)
        return stat(claim, &status) == 0 && S_ISDIR(status.st_mode);
    /* On a full disk, taking the job away does as well. */
    unlink(description);
    return true;
}

bool job_read_journal(const struct job *job, int64_t *offset, json_t *entries)
{
    AUTO_FREE char *path = job_path(job, JOURNAL_FILE);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT;
    AUTO_FREE char *piece = xmalloc(JOURNAL_PIECE);
    ssize_t length = pread(file, piece, JOURNAL_PIECE, *offset);
    close(file);
    char *line = piece;
    for (char *end; length > 0 && (end = memchr(line, '\n', piece + length - line)); line = end + 1)
        /* A line that a power failure tore is passed over. */
        json_array_append_new(entries, json_loadb(line, end - line, 0, nullptr));
    *offset += line == piece && length == JOURNAL_PIECE ? length : line - piece;
    return length >= 0 && length < JOURNAL_PIECE;
}

json_t *job_find_entry(const json_t *entries, const char *key)
{
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (json_object_get(json_array_get(entries, i), key))
            return json_object_get(json_array_get(entries, i), key);
    return nullptr;
}
