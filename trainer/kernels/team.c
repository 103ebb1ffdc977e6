#include "trainer/kernels/team.h"

#include "core/memory.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>

enum { SPINS_BEFORE_YIELDING = 1 << 10, SPINS_BEFORE_SLEEPING = SPINS_BEFORE_YIELDING + 500 };

enum state { IDLE, OFFERED, TAKEN, DISMISSED };

struct helper {
    alignas(64) _Atomic enum state state;
    atomic_bool asleep;
    team_job *job;
    void *context;
    size_t part, parts;
    sem_t alarm;
    pthread_t thread;
};

struct team {
    size_t count;
    struct helper *helpers;
};

/* Dying momentum and saturated units make denormals, which some processors take 100 cycles over. */
static void flush_denormals()
{
#if defined __x86_64__
    enum { FLUSH_TO_ZERO = 1 << 15, DENORMALS_ARE_ZERO = 1 << 6 };
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
#elif defined __aarch64__
    enum { FLUSH_TO_ZERO = 1 << 24 };
    unsigned long control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | FLUSH_TO_ZERO));
#endif
}

static void relax(size_t spins)
{
    if (spins >= SPINS_BEFORE_YIELDING)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Whoever gets to an offered part first does it. */
static bool try_part(struct helper *helper)
{
    enum state offered = OFFERED;
    if (helper->state != OFFERED ||
        !atomic_compare_exchange_strong(&helper->state, &offered, TAKEN))
        return false;
    helper->job(helper->context, helper->part, helper->parts);
    helper->state = IDLE;
    return true;
}

static void signal_state(struct helper *helper, enum state state)
{
    helper->state = state;
    if (helper->asleep && atomic_exchange(&helper->asleep, false))
        sem_post(&helper->alarm);
}

static void *help(void *argument)
{
    struct helper *helper = argument;
    flush_denormals();
    for (size_t spins = 0; helper->state != DISMISSED; spins++) {
        if (try_part(helper)) {
            spins = 0;
        } else if (spins < SPINS_BEFORE_SLEEPING) {
            relax(spins);
        } else {
            helper->asleep = true;
            if (helper->state == IDLE)
                sem_wait(&helper->alarm);
            spins = 0;
        }
    }
    return nullptr;
}

struct team *team_create(size_t members)
{
    struct team *team = NEW(struct team, 1);
    team->helpers = xaligned(members - 1, sizeof *team->helpers);
    flush_denormals();

    /* Helpers take no signals, so that the caller alone can hold one back. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; team->count < members - 1; team->count++) {
        struct helper *helper = &team->helpers[team->count];
        helper->part = team->count + 1;
        sem_init(&helper->alarm, 0, 0);
        if (pthread_create(&helper->thread, nullptr, help, helper))
            break; /* A smaller team computes the same numbers. */
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return team;
}

void team_destroy(struct team *team)
{
    if (!team)
        return;
    for (struct helper *helper = team->helpers; helper < team->helpers + team->count; helper++) {
        signal_state(helper, DISMISSED);
        pthread_join(helper->thread, nullptr);
        sem_destroy(&helper->alarm);
    }
    free(team->helpers);
    free(team);
}

size_t team_size(const struct team *team)
{
    return team->count + 1;
}

void team_run(struct team *team, size_t useful, team_job *job, void *context)
{
    size_t parts = MIN(MAX(useful, 1), team_size(team));
    struct helper *end = team->helpers + parts - 1;
    for (struct helper *helper = team->helpers; helper < end; helper++) {
        helper->job = job;
        helper->context = context;
        helper->parts = parts;
        signal_state(helper, OFFERED);
    }
    job(context, 0, parts);
    for (struct helper *helper = team->helpers; helper < end; helper++)
        try_part(helper);
    for (struct helper *helper = team->helpers; helper < end; helper++)
        for (size_t spins = 0; helper->state != IDLE; spins++)
            relax(spins);
}
