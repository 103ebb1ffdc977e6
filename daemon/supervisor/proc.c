#include "daemon/supervisor/proc.h"

#include "core/file.h"
#include "core/memory.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_PROC_FILE = 16 << 20 };

struct process {
    pid_t pid, parent, group;
    char state;
    long long start; /* in ticks since the boot */
    bool is_descendant;
};

struct processes {
    struct process *items;
    size_t count, capacity;
};

/* A process may be gone at any moment, so a failure is no news. */
static bool read_proc(pid_t pid, const char *name, struct text *text)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/%s", pid, name);
    struct error ignored;
    return file_read(path, LARGEST_PROC_FILE, text, &ignored);
}

static bool read_process(pid_t pid, struct process *process)
{
    AUTO_TEXT struct text stat = {};
    /* The program's name may hold anything, but ends at the last parenthesis. */
    const char *fields = read_proc(pid, "stat", &stat) ? strrchr(stat.bytes, ')') : nullptr;
    *process = (struct process){.pid = pid};
    return fields &&
           /* NOLINTNEXTLINE(bugprone-unchecked-*): the kernel's numbers fit */
           sscanf(fields,
                  ") %c %d %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld",
                  &process->state, &process->parent, &process->group, &process->start) == 4;
}

static struct processes list_processes()
{
    struct processes all = {};
    DIR *proc = opendir("/proc");
    for (struct dirent *entry; proc && (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, nullptr, 10);
        RESERVE(all.items, all.capacity, all.count + 1);
        all.count += pid > 0 && read_process(pid, &all.items[all.count]);
    }
    if (proc)
        closedir(proc);
    return all;
}

static void mark_descendants(struct processes *all, pid_t ancestor)
{
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].parent == ancestor && !all->items[i].is_descendant) {
            all->items[i].is_descendant = true;
            mark_descendants(all, all->items[i].pid);
        }
    }
}

void proc_signal_descendants(int signal)
{
    struct processes all = list_processes();
    mark_descendants(&all, getpid());
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_descendant)
            kill(all.items[i].pid, signal);
    free(all.items);
}

/* Mapped files are left out: the kernel can drop them, and parallel trials share them. */
static int64_t held_bytes(pid_t pid)
{
    static const char *const labels[] = {"\nPss_Anon:", "\nPss_Shmem:"};
    AUTO_TEXT struct text summary = {};
    if (!read_proc(pid, "smaps_rollup", &summary))
        return 0;
    int64_t kibibytes = 0;
    for (size_t i = 0; i < COUNT(labels); i++) {
        const char *line = strstr(summary.bytes, labels[i]);
        kibibytes += line ? strtoll(line + strlen(labels[i]), nullptr, 10) : 0;
    }
    return kibibytes << 10;
}

int64_t proc_descendants_memory()
{
    struct processes all = list_processes();
    mark_descendants(&all, getpid());
    int64_t bytes = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_descendant)
            bytes += held_bytes(all.items[i].pid);
    free(all.items);
    return bytes;
}

static json_t *boot_id()
{
    AUTO_TEXT struct text id = {};
    struct error ignored;
    if (!file_read("/proc/sys/kernel/random/boot_id", LARGEST_PROC_FILE, &id, &ignored))
        return json_null();
    return json_stringn(id.bytes, strcspn(id.bytes, "\n"));
}

json_t *proc_identify(pid_t pid)
{
    struct process process;
    read_process(pid, &process);
    return json_pack("{sisIso}", "pid", pid, "start", process.start, "boot", boot_id());
}

pid_t proc_find(const json_t *identity)
{
    pid_t pid = (pid_t)json_integer_value(json_object_get(identity, "pid"));
    AUTO_JSON json_t *present = pid > 0 ? proc_identify(pid) : nullptr;
    return json_equal(present, identity) ? pid : 0;
}

static bool has_mark(pid_t pid, const char *mark)
{
    AUTO_TEXT struct text entries = {};
    if (!read_proc(pid, "environ", &entries))
        return false;
    for (size_t at = 0; at < entries.length; at += strlen(entries.bytes + at) + 1)
        if (strcmp(entries.bytes + at, mark) == 0)
            return true;
    return false;
}

size_t proc_kill_orphans(const json_t *leader, const char *mark)
{
    pid_t group = proc_find(leader);
    struct processes all = list_processes();
    size_t alive = 0;
    for (size_t i = 0; i < all.count; i++) {
        const struct process *process = &all.items[i];
        /* To kill(), groups 0 and 1 would mean this process's own, and everything. */
        if (process->state != 'Z' &&
            ((group && process->group == group) || has_mark(process->pid, mark)))
            alive += kill(process->group > 1 ? -process->group : process->pid, SIGKILL) == 0;
    }
    free(all.items);
    return alive;
}
