/* SPDX-License-Identifier: MIT-0 */
#include "runtime/policy.h"

/* Round figures for current hardware, in seconds and in operations or bytes a second.  Every call
   is charged for starting the driver: were only the first, equal calls could take different
   targets and give different bits. */
static const double processor_rate = 8e9;
static const double original_rate = 2e9;
static const double multiprocessor_rate = 2e10;
static const double transfer_rate = 8e9;
static const double launch_seconds = 5e-6;
static const double start_seconds = 0.1;
static const double visit_seconds = 2e-8;
static const double transfer_seconds = 1e-5;
static const double move_seconds = 1e-3; /* Freeing and allocating what a stay holds. */

static double host_seconds(const struct demand *demand, const struct hardware *hardware)
{
    return demand->work /
           (demand->has_cpu_code ? processor_rate * hardware->processors : original_rate);
}

static double device_seconds(const struct demand *demand, const struct hardware *hardware)
{
    return start_seconds + demand->bytes / transfer_rate + demand->launches * launch_seconds +
           demand->work / (multiprocessor_rate * hardware->multiprocessors);
}

enum c2cuda_target policy_target(const struct demand *demand, const struct hardware *hardware)
{
    if (demand->work < C2CUDA_LEAST_WORK)
        return C2CUDA_TARGET_SERIAL;
    if (hardware->multiprocessors > 0 &&
        device_seconds(demand, hardware) < host_seconds(demand, hardware))
        return C2CUDA_TARGET_CUDA;
    return demand->has_cpu_code ? C2CUDA_TARGET_CPU : C2CUDA_TARGET_SERIAL;
}

static double seconds_lost(const struct demand *done, const struct hardware *hardware)
{
    return device_seconds(done, hardware) - start_seconds - host_seconds(done, hardware);
}

bool policy_stay_has_paid(const struct demand *done, const struct hardware *hardware)
{
    return seconds_lost(done, hardware) + move_seconds < 0;
}

bool policy_stay_goes_on(const struct demand *done, const struct demand *earlier,
                         const struct hardware *hardware)
{
    return seconds_lost(done, hardware) < host_seconds(earlier, hardware);
}

bool policy_visits_pay(long visits, long transfers, double bytes)
{
    return (double)visits * visit_seconds + (double)transfers * transfer_seconds <
           move_seconds + 2 * bytes / transfer_rate;
}

int policy_threads(double work, int limit, bool named)
{
    double shares = work / C2CUDA_WORK_PER_THREAD;

    if (named || shares >= limit)
        return limit;
    return shares >= 1 ? (int)shares : 1;
}

/* One thread more than N saves WORK / N - WORK / (N + 1). */
int policy_threads_started(double work, int limit)
{
    int threads = 1;

    while (threads < limit && work >= (double)POLICY_START_WORK * threads * (threads + 1))
        threads++;
    return threads;
}
