/* SPDX-License-Identifier: MIT-0 */
#include "runtime/roster.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/util.h"

/* The last of the leader and its workers to end frees it. */
struct roster {
    atomic_int members, departures;
};

static pthread_key_t key;
static bool has_key;

static void depart(void *data)
{
    struct roster *roster = data;

    roster->departures++;
    if (--roster->members == 0)
        free(roster);
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, depart) == 0;
}

static struct roster *new_roster(void)
{
    struct roster *roster = calloc(1, sizeof *roster);

    if (roster && pthread_setspecific(key, roster) == 0) {
        roster->members = 1;
        return roster;
    }
    free(roster);
    return NULL;
}

/* A thread that is ending may have lost its roster, and then has lost its workers too. */
struct roster *roster_call(int *workers)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, create_key);
    struct roster *roster = has_key ? pthread_getspecific(key) : NULL;
    if (!roster) {
        *workers = 0;
        return has_key ? new_roster() : NULL;
    }
    if (roster->departures)
        *workers = (int)max_long(*workers - atomic_exchange(&roster->departures, 0), 0);
    return roster;
}

void roster_join(struct roster *roster)
{
    if (!pthread_getspecific(key) && pthread_setspecific(key, roster) == 0)
        roster->members++;
}
