/* session.c: a search, a race among its best plans, and a fresh contest with the default.

   A plan that looks best among many has often just been lucky, so only the contest makes a winner.
 */
#include "tools/tune/session.h"

#include <math.h>
#include <string.h>

#include "tools/tune/assess.h"
#include "tools/tune/learn.h"
#include "tools/tune/machine.h"
#include "tools/tune/search.h"
#include "tools/tune/store.h"

enum {
    LEADING_RUNS = 3, /* For a plan that seems the best, times those that any plan gets. */
    MOST_CHEAP_RUNS = 8,
    FINALISTS = 3,
    RACE_ROUNDS = 3,
    LEAST_CONTEST = 7, /* With fewer rounds, no result is beyond chance. */
    CONTEST_ROUNDS = 20,
    TRIALS_IN_STAGE = 150, /* A long session has several stages, each with its winners. */
    NETWORKS_AT_END = 6    /* About as many are trained then. */
};

/* A plan that seems less than CLEAR_LOSS behind the best may only have had a bad run. */
static const double CLEAR_LOSS = 0.1;
static const double LARGEST_FINAL_SHARE = 0.35, SPARE_SECONDS = 0.1;

struct session {
    struct lab lab;
    const struct prior *prior;
    uint64_t random;
};

static struct subject *subject_at(const struct lab *lab, int index)
{
    return lab->subjects.items[index];
}

static void report(const struct lab *lab, int index, const struct recipe *recipe,
                   const char *result)
{
    if (!lab->request->is_quiet)
        say("[%3.0f/%.0f s] %s: %s: %s", seconds_now() - lab->start, lab->request->budget,
            subject_at(lab, index)->study->name, recipe_text(lab->arena, recipe), result);
}

static double best_gain(const struct lab *lab, const struct study *study)
{
    const struct list ranking = study_ranking(lab->arena, study);
    return ranking.count ? fmax(sample_gain(study, ranking.items[0]), 0) : 0;
}

/* Is another run of TRIAL, which has had RUNS, needed to place some recipe of it?  Runs are cheap
   until they have taken as long as the build. */
static bool wants_run(const struct lab *lab, const struct trial *trial, int runs)
{
    const int repeats = lab->request->repeats;
    const bool is_cheap = runs < MOST_CHEAP_RUNS && 2 * runs * series_median(&lab->run_seconds) <
                                                        series_median(&lab->build_seconds);
    for (int i = 0; i < lab->subjects.count; i++) {
        const struct study *study = subject_at(lab, i)->study;
        const struct timings *timings = study_timings(study, trial->entries[i].code);
        if (timings == ((const struct sample *)study->samples.items[0])->timings)
            continue;
        if (!timings || timings->gains.count < repeats)
            return true;
        const double gain = series_median(&timings->gains), best = best_gain(lab, study);
        const bool leads = gain > LEAST_GAIN && gain >= best;
        if (runs &&
            ((leads && runs < LEADING_RUNS * repeats) || (is_cheap && gain > best - CLEAR_LOSS)))
            return true;
    }
    return false;
}

static void report_trial(struct lab *lab, const struct trial *trial, enum verdict verdict)
{
    for (int i = 0; i < lab->subjects.count; i++) {
        const struct entry *entry = &trial->entries[i];
        struct subject *subject = subject_at(lab, i);
        if (!recipe_size(&entry->recipe))
            continue;
        if (verdict != VERDICT_SOUND || !entry->gains.count)
            note_entry(lab, subject, entry, verdict);
        const double gain =
            sample_gain(subject->study, study_sample(subject->study, &entry->recipe));
        report(lab, i, &entry->recipe,
               verdict != VERDICT_SOUND
                   ? arena_printf(lab->arena, "dropped, as %s", verdict_text(verdict))
               : entry->gains.count ? arena_printf(lab->arena, "%.2fx", exp(gain))
                                    : "the same code as another");
    }
    lab_save(lab);
}

static int recipes_in(const struct lab *lab, const struct trial *trial)
{
    int count = 0;
    for (int i = 0; i < lab->subjects.count; i++)
        count += recipe_size(&trial->entries[i].recipe) > 0;
    return count;
}

/* Output that differs may be a word that the default has not yet been seen to vary. */
static enum verdict run_with_doubt(struct lab *lab, struct trial *trial)
{
    const enum verdict verdict = trial_run(lab, trial);
    const struct answer before = lab->answer;
    if (verdict != VERDICT_DIFFERS || run_default(lab) != VERDICT_SOUND ||
        (lab->answer.varying == before.varying && lab->answer.count == before.count))
        return verdict;
    return trial_run(lab, trial);
}

/* A machine's speed drifts, so the default runs just before TRIAL. */
static enum verdict run_pair(struct lab *lab, struct trial *trial)
{
    return run_default(lab) == VERDICT_SOUND ? run_with_doubt(lab, trial) : VERDICT_NO_TIME;
}

/* If a trial with several recipes goes wrong, its halves are tried, to find whose fault that is. */
static void measure(struct lab *lab, struct trial *trial)
{
    enum verdict verdict = trial_build(lab, trial);
    for (int runs = 0; verdict == VERDICT_SOUND && wants_run(lab, trial, runs); runs++)
        verdict = run_pair(lab, trial);
    const int count = recipes_in(lab, trial);
    if (verdict == VERDICT_NO_TIME)
        return;
    if (verdict == VERDICT_SOUND || count == 1) {
        report_trial(lab, trial, verdict);
        return;
    }
    struct trial halves[] = {trial_new(lab, trial->name), trial_new(lab, trial->name)};
    for (int i = 0, seen = 0; i < lab->subjects.count; i++)
        if (recipe_size(&trial->entries[i].recipe))
            halves[seen++ >= count / 2].entries[i].recipe = trial->entries[i].recipe;
    for (size_t h = 0; h < COUNT(halves) && lab_has_time(lab, 0); h++)
        measure(lab, &halves[h]);
}

/* A winner from another machine or command comes first, and then the plans that are owed runs.  The
   recipe is empty if none is left. */
static struct recipe next_recipe(struct session *s, const struct subject *subject)
{
    if (!study_sample(subject->study, &subject->winner))
        return subject->winner;
    const struct list ranking = study_ranking(s->lab.arena, subject->study);
    FOR_EACH_ITEM (struct sample, sample, ranking)
        if (sample->timings->gains.count < s->lab.request->repeats)
            return sample->recipe;
    return s->lab.request->is_random ? propose_random(&s->random, subject->study, &subject->menu)
                                     : propose_guided(s->prior, subject->study, &subject->menu);
}

/* Return false if no subject has a recipe left to try. */
static bool try_next(struct session *s)
{
    struct lab *lab = &s->lab;
    struct trial trial = trial_new(lab, "trial");
    for (int i = 0; i < lab->subjects.count; i++)
        trial.entries[i].recipe = next_recipe(s, subject_at(lab, i));
    if (!recipes_in(lab, &trial))
        return false;
    measure(lab, &trial);
    return true;
}

/* Return a trial with the recipe that has that PLACE in each subject's ranking, if it gains. */
static struct trial ranked_trial(struct lab *lab, int place)
{
    struct trial trial = trial_new(lab, arena_printf(lab->arena, "finalist-%d", place));
    for (int i = 0; i < lab->subjects.count; i++) {
        const struct study *study = subject_at(lab, i)->study;
        const struct list ranking = study_ranking(lab->arena, study);
        if (place < ranking.count && sample_gain(study, ranking.items[place]) > LEAST_GAIN)
            trial.entries[i].recipe = ((const struct sample *)ranking.items[place])->recipe;
    }
    return trial;
}

static double seconds_for(const struct lab *lab, int builds, int runs)
{
    const double margin = 1.15;
    return margin *
           (builds * series_median(&lab->build_seconds) + runs * series_median(&lab->run_seconds));
}

static double race_seconds(const struct lab *lab)
{
    return seconds_for(lab, FINALISTS, RACE_ROUNDS * (FINALISTS + 1));
}

static void race(struct lab *lab)
{
    struct trial finalists[FINALISTS];
    bool is_running[FINALISTS];
    for (int f = 0; f < FINALISTS; f++) {
        finalists[f] = ranked_trial(lab, f);
        if (f == 1 && !recipes_in(lab, &finalists[f]))
            return;
    }
    for (int f = 0; f < FINALISTS; f++)
        is_running[f] =
            recipes_in(lab, &finalists[f]) && trial_build(lab, &finalists[f]) == VERDICT_SOUND;
    for (int round = 0; round < RACE_ROUNDS && run_default(lab) == VERDICT_SOUND; round++)
        for (int f = 0; f < FINALISTS; f++)
            is_running[f] = is_running[f] && run_with_doubt(lab, &finalists[f]) == VERDICT_SOUND;
}

/* A gain compares two runs, so the noise of one is that of the gains over the root of 2. */
static void judge(struct lab *lab, int index, const struct entry *entry)
{
    struct subject *subject = subject_at(lab, index);
    const double gain = series_median(&entry->gains);
    const double noise = series_spread(&entry->gains) / sqrt(2);
    const bool wins = gain > fmax(noise, LEAST_GAIN) && series_is_positive(&entry->gains);
    if (wins)
        note_winner(lab, subject, &entry->recipe, gain);
    else if (recipe_equal(&entry->recipe, &subject->winner))
        note_winner(lab, subject, &(struct recipe){{0}}, 0);
    report(lab, index, &entry->recipe,
           arena_printf(lab->arena, "%.2fx in %d fresh runs, with noise of %.1f%%: %s", exp(gain),
                        entry->gains.count, 100 * noise, wins ? "it wins" : "that is no win"));
}

/* Without time for enough rounds, old winners stay. */
static void contest(struct lab *lab)
{
    struct trial best = ranked_trial(lab, 0);
    if (!recipes_in(lab, &best))
        return;
    enum verdict verdict = trial_build(lab, &best);
    int rounds = 0;
    while (verdict == VERDICT_SOUND && rounds < CONTEST_ROUNDS &&
           lab_has_time(lab, seconds_for(lab, 0, 2))) {
        verdict = run_pair(lab, &best);
        rounds += verdict == VERDICT_SOUND;
    }
    if (verdict != VERDICT_SOUND && verdict != VERDICT_NO_TIME) {
        report_trial(lab, &best, verdict);
        return;
    }
    if (rounds < LEAST_CONTEST && !caught_signal())
        say("there was no time to confirm the best plan; run again, with a larger --budget");
    for (int i = 0; i < lab->subjects.count && rounds >= LEAST_CONTEST; i++)
        if (recipe_size(&best.entries[i].recipe))
            judge(lab, i, &best.entries[i]);
    lab_save(lab);
}

/* Withdraw each old winner that has now been dropped, or found to gain nothing. */
static void depose(struct lab *lab)
{
    FOR_EACH_ITEM (struct subject, subject, lab->subjects) {
        const struct sample *sample = study_sample(subject->study, &subject->winner);
        if (recipe_size(&subject->winner) && sample && sample_gain(subject->study, sample) <= 0)
            note_winner(lab, subject, &(struct recipe){{0}}, 0);
    }
    lab_save(lab);
}

/* What the race and the contest need.  Those of a slow program are cut to the least contest. */
static double final_seconds(const struct lab *lab)
{
    const double whole = race_seconds(lab) + seconds_for(lab, 1, 2 * CONTEST_ROUNDS);
    return fmax(fmin(whole, LARGEST_FINAL_SHARE * lab->request->budget),
                seconds_for(lab, 1, 2 * (LEAST_CONTEST + 1)));
}

static bool has_contender(struct lab *lab)
{
    const struct trial best = ranked_trial(lab, 0);
    return recipes_in(lab, &best) > 0;
}

/* Until there is a plan worth confirming, or if a contest could never fit, the search goes on. */
static bool may_search(struct lab *lab)
{
    const double trial = seconds_for(lab, 1, 2 * lab->request->repeats), end = final_seconds(lab);
    const bool is_due = lab_has_time(lab, seconds_for(lab, 1, 2 * LEAST_CONTEST)) &&
                        !lab_has_time(lab, end + trial) && has_contender(lab);
    return lab_has_time(lab, trial) && !is_due;
}

static void search(struct session *s)
{
    struct lab *lab = &s->lab;
    for (bool goes_on = true; goes_on;) {
        for (int i = 0; i < TRIALS_IN_STAGE && goes_on; i++)
            goes_on = may_search(lab) && try_next(s);
        if (lab_has_time(lab, race_seconds(lab) + seconds_for(lab, 1, 2 * (LEAST_CONTEST + 2))))
            race(lab);
        if (!lab->has_failed && !caught_signal())
            contest(lab);
        depose(lab);
    }
}

/* The subjects' own samples come in through their beliefs.  Keep time for the last training. */
static void train_prior(struct session *s)
{
    struct lab *lab = &s->lab;
    struct list others = {0};
    const double start = seconds_now();
    FOR_EACH_ITEM (struct study, study, lab->studies) {
        bool is_own = false;
        FOR_EACH_ITEM (struct subject, subject, lab->subjects)
            is_own |= subject->study == study;
        if (!is_own)
            list_add(lab->arena, &others, study);
        else
            s->random += (uint64_t)study->samples.count;
    }
    s->prior = learn(lab->arena, others, lab->studies);
    lab->deadline -= NETWORKS_AT_END * (seconds_now() - start) + SPARE_SECONDS;
}

/* The file is read again, since other tuners may have added to it. */
static void conclude(struct lab *lab)
{
    struct list records = {0};
    store_read(lab->arena, lab->request->path, &records);
    add_network(lab->arena, history_load(lab->arena, records), machine_features(lab->arena),
                &lab->news);
    lab_save(lab);
    FOR_EACH_ITEM (struct subject, subject, lab->subjects) {
        const struct record *winner = find_winner(records, record_text(subject->built, "region"),
                                                  record_text(subject->built, "target"));
        const char *plan = winner ? record_text(winner, "plan") : "";
        printf("%s (%s), %d plans tried: ", subject->study->name,
               record_text(subject->built, "function"), subject->study->samples.count - 1);
        if (*plan)
            printf("%s is %s times as fast\n", plan, record_text(winner, "speed-up"));
        else
            puts("the default stays");
    }
}

bool tune(const struct request *request)
{
    struct session s = {0};
    bool is_sound = lab_open(&s.lab, request);
    if (is_sound) {
        train_prior(&s);
        search(&s);
        if (caught_signal())
            say("interrupted; %s has all that was measured, and the same command goes on from "
                "there",
                request->path);
        else if (!s.lab.has_failed)
            conclude(&s.lab);
        is_sound = !s.lab.has_failed;
    }
    lab_close(&s.lab);
    return is_sound;
}
