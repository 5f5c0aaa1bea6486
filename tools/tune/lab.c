#include "tools/tune/lab.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/text.h"
#include "tools/tune/machine.h"
#include "tools/tune/store.h"

enum {
    FIRST_RUNS = 3,
    /* A plan hangs if it takes this many times as long as the default, and some seconds more. */
    PATIENCE = 5,
    GRACE_SECONDS = 2
};

static const char default_name[] = "default";

static const struct {
    const char *word, *text;
} verdicts[] = {[VERDICT_NO_BUILD] = {"build", "it does not build"},
                [VERDICT_HANGS] = {"hang", "its build or its run takes too long"},
                [VERDICT_FAILS] = {"status", "it crashes or changes the exit status"},
                [VERDICT_DIFFERS] = {"output", "it changes the output"},
                [VERDICT_UNTIMED] = {"untimed", "the profile does not time it"}};

const char *verdict_text(enum verdict verdict)
{
    return verdicts[verdict].text;
}

bool lab_has_time(const struct lab *lab, double seconds)
{
    return !lab->has_failed && !caught_signal() && seconds_now() + seconds < lab->deadline;
}

void lab_save(struct lab *lab)
{
    if (lab->news.count && !lab->has_failed)
        lab->has_failed = !store_add(lab->request->path, lab->news);
    lab->news.count = 0;
}

static void copy_fields(struct lab *lab, struct record *to, const struct record *from,
                        const char *const *names)
{
    for (; *names; names++)
        record_add(lab->arena, to, *names, record_text(from, *names));
}

static struct record *winner_record(struct lab *lab, const struct subject *subject,
                                    const struct recipe *recipe)
{
    struct record *winner = record_new(lab->arena, "winner");
    copy_fields(lab, winner, subject->built,
                (const char *[]){"region", "target", "file", "function", NULL});
    record_add(lab->arena, winner, "plan", recipe_text(lab->arena, recipe));
    return winner;
}

void note_winner(struct lab *lab, struct subject *subject, const struct recipe *recipe, double gain)
{
    struct record *winner = winner_record(lab, subject, recipe);
    record_add(lab->arena, winner, "speed-up", arena_printf(lab->arena, "%.3f", exp(gain)));
    list_add(lab->arena, &lab->news, winner);
    subject->winner = *recipe;
}

static struct record *trial_record(struct lab *lab, const struct subject *subject,
                                   const struct entry *entry)
{
    struct record *trial = record_new(lab->arena, "trial");
    record_add(lab->arena, trial, "study", subject->study->id);
    record_add(lab->arena, trial, "plan", recipe_text(lab->arena, &entry->recipe));
    record_add(lab->arena, trial, "code", entry->code ? entry->code : "");
    list_add(lab->arena, &lab->news, trial);
    return trial;
}

void note_entry(struct lab *lab, struct subject *subject, const struct entry *entry,
                enum verdict verdict)
{
    struct record *trial = trial_record(lab, subject, entry);
    if (verdict != VERDICT_SOUND)
        record_add(lab->arena, trial, "dropped", verdicts[verdict].word);
    study_add_trial(lab->arena, subject->study, trial);
}

static void note_time(struct lab *lab, struct subject *subject, struct entry *entry, double seconds)
{
    struct record *trial = trial_record(lab, subject, entry);
    record_add(lab->arena, trial, "seconds", arena_printf(lab->arena, "%.5g", seconds));
    record_add(lab->arena, trial, "usual", arena_printf(lab->arena, "%.5g", subject->usual));
    study_add_trial(lab->arena, subject->study, trial);
    series_add(&entry->gains, log(subject->usual / seconds));
}

static bool is_alike(const struct record *a, const struct record *b)
{
    return record_says(a, "region", record_text(b, "region")) &&
           record_says(a, "target", record_text(b, "target"));
}

/* The sum of the timings in RUN of all regions that are like BUILT. */
static struct timing timing_of(const struct lab *lab, const struct record *built,
                               const struct run *run)
{
    struct timing sum = {0};
    FOR_EACH_ITEM (struct timing, timing, run->timings) {
        bool is_its = false;
        FOR_EACH_ITEM (struct record, place, lab->places)
            is_its = is_its || (is_alike(place, built) &&
                                strtol(record_text(place, "line"), NULL, 10) == timing->line &&
                                record_says(place, "function", timing->function) &&
                                record_says(place, "file", timing->file));
        sum.seconds += is_its ? timing->seconds : 0;
        sum.device_seconds += is_its ? timing->device_seconds : 0;
        sum.untimed_calls += is_its ? timing->untimed_calls : 0;
    }
    return sum;
}

/* Return a hash of the code of the regions in BUILT that are like SUBJECT, or null if there are
   none.  Take note of the choices that they asked about. */
static const char *take_code(struct lab *lab, struct subject *subject, struct list built)
{
    uint64_t code = 0;
    FOR_EACH_ITEM (struct record, record, built) {
        if (!is_alike(record, subject->built))
            continue;
        code += strtoull(record_text(record, "code"), NULL, 16);
        menu_parse(lab->arena, record_text(record, "choices"), &subject->menu);
    }
    return code ? arena_printf(lab->arena, "%016" PRIx64, code) : NULL;
}

struct trial trial_new(struct lab *lab, const char *name)
{
    return (struct trial){name, NEW_ARRAY(lab->arena, struct entry, lab->subjects.count)};
}

/* When a step that usually takes SECONDS is given up. */
static double limit_for(const struct lab *lab, const struct series *seconds)
{
    return fmin(seconds_now() + PATIENCE * series_median(seconds) + GRACE_SECONDS, lab->deadline);
}

/* On a step that did not end.  If the budget cut it short, it says nothing of its plan. */
static enum verdict verdict_on(struct lab *lab, enum ending ending)
{
    lab->has_failed |= ending == INTERRUPTED && !caught_signal();
    return lab_has_time(lab, 0) ? VERDICT_HANGS : VERDICT_NO_TIME;
}

enum verdict trial_build(struct lab *lab, struct trial *trial)
{
    struct list winners = {0}, built = {0};
    for (int i = 0; i < lab->subjects.count; i++)
        list_add(lab->arena, &winners,
                 winner_record(lab, lab->subjects.items[i], &trial->entries[i].recipe));
    const double start = seconds_now();
    int status;
    const enum ending ending = program_build(&lab->program, trial->name, winners,
                                             limit_for(lab, &lab->build_seconds), &status, &built);
    if (ending != ENDED || status != 0)
        return ending == ENDED ? VERDICT_NO_BUILD : verdict_on(lab, ending);
    series_add(&lab->build_seconds, seconds_now() - start);
    for (int i = 0; i < lab->subjects.count; i++) {
        trial->entries[i].code = take_code(lab, lab->subjects.items[i], built);
        if (!trial->entries[i].code)
            return VERDICT_NO_BUILD;
    }
    return VERDICT_SOUND;
}

static enum verdict run_and_check(struct lab *lab, const char *name, struct run *run)
{
    const enum ending ending =
        program_run(&lab->program, name, limit_for(lab, &lab->run_seconds), run);
    if (ending != ENDED)
        return verdict_on(lab, ending);
    return run->status == lab->status ? VERDICT_SOUND : VERDICT_FAILS;
}

enum verdict trial_run(struct lab *lab, struct trial *trial)
{
    struct run run;
    const enum verdict verdict = run_and_check(lab, trial->name, &run);
    if (verdict != VERDICT_SOUND)
        return verdict;
    if (!answer_matches(&lab->answer, program_file(&lab->program, "output")))
        return VERDICT_DIFFERS;
    double *seconds = NEW_ARRAY(lab->arena, double, lab->subjects.count);
    for (int i = 0; i < lab->subjects.count; i++) {
        const struct subject *subject = lab->subjects.items[i];
        const struct timing timing = timing_of(lab, subject->built, &run);
        seconds[i] = timing.seconds;
        if (recipe_size(&trial->entries[i].recipe) &&
            (timing.seconds <= 0 || (timing.untimed_calls && !subject->untimed_calls)))
            return VERDICT_UNTIMED;
    }
    for (int i = 0; i < lab->subjects.count; i++)
        if (recipe_size(&trial->entries[i].recipe))
            note_time(lab, lab->subjects.items[i], &trial->entries[i], seconds[i]);
    lab_save(lab);
    return VERDICT_SOUND;
}

static void take_default(struct lab *lab, const struct run *run)
{
    const struct answer before = lab->answer;
    answer_learn(&lab->answer, program_file(&lab->program, "output"));
    if (lab->answer.is_open && !before.is_open)
        say("the length of the output varies between runs; only its first %zu words are compared",
            lab->answer.count);
    else if (lab->answer.varying && !before.varying)
        say("%zu of the output's %zu words vary between runs, and are not compared",
            lab->answer.varying, lab->answer.count);
    series_add(&lab->run_seconds, run->seconds);
    FOR_EACH_ITEM (struct subject, subject, lab->subjects) {
        const struct timing timing = timing_of(lab, subject->built, run);
        subject->untimed_calls += timing.untimed_calls;
        if (timing.seconds > 0)
            subject->usual = timing.seconds;
    }
}

enum verdict run_default(struct lab *lab)
{
    struct run run;
    const enum verdict verdict = run_and_check(lab, default_name, &run);
    if (verdict == VERDICT_SOUND)
        take_default(lab, &run);
    if (verdict == VERDICT_FAILS) {
        say("the untuned program ended with status %d, and before with %d", run.status,
            lab->status);
        lab->has_failed = true;
    }
    return verdict;
}

/* Say what has gone wrong with the first build or run, and return false; or return true. */
static bool first_step_ended(enum ending ending, const char *step)
{
    if (ending == TIMED_OUT)
        say("the budget ran out during the first %s; give more with --budget", step);
    return ending == ENDED;
}

static bool build_default(struct lab *lab)
{
    const double start = seconds_now();
    int status;
    lab->places = (struct list){0};
    if (!first_step_ended(program_build(&lab->program, default_name, (struct list){0},
                                        lab->deadline, &status, &lab->places),
                          "build"))
        return false;
    lab->build_seconds.count = 0;
    series_add(&lab->build_seconds, seconds_now() - start);
    if (status == 0 && lab->places.count)
        return true;
    quote_file(program_file(&lab->program, "messages"));
    say("%s", status ? "the program does not build"
                     : "the command compiles no region that c2cuda improves");
    return false;
}

/* A status of 126 and above is a crash, or the shell's word that it could not start a command. */
static bool run_first(struct lab *lab, struct run *run)
{
    enum {
        LEAST_FAULT = 126
    };
    if (!first_step_ended(program_run(&lab->program, default_name, lab->deadline, run), "run"))
        return false;
    lab->status = run->status;
    if (run->status && (run->status >= LEAST_FAULT || !run->timings.count)) {
        quote_file(program_file(&lab->program, "errors"));
        say("the untuned program ended with status %d%s", run->status,
            lab->request->runner ? "" : "; if it needs arguments, give its command with --run");
        return false;
    }
    if (run->status)
        say("the program ends with status %d, so every plan must", run->status);
    return true;
}

static uint64_t with_word(uint64_t hash, const char *word)
{
    return hash_bytes(hash, word, strlen(word) + 1);
}

/* Measurements carry over while the region, its code, the commands and the machine are the same. */
static struct record *study_record(struct lab *lab, struct subject *subject)
{
    struct arena *arena = lab->arena;
    const char *machine = machine_features(arena), *processor = machine_name(arena);
    const char *code = take_code(lab, subject, lab->places);
    uint64_t program = 0,
             id = with_word(FIRST_HASH, lab->request->runner ? lab->request->runner : "");
    FOR_EACH_ITEM (struct record, place, lab->places)
        if (record_says(place, "target", record_text(subject->built, "target")))
            program += with_word(FIRST_HASH, record_text(place, "region"));
    for (char *const *word = lab->request->command; *word; word++)
        id = with_word(id, *word);
    id = with_word(with_word(with_word(id, machine), processor), code);
    id = with_word(id, record_text(subject->built, "region"));

    struct record *study = record_new(arena, "study");
    record_add(arena, study, "id", arena_printf(arena, "%016" PRIx64, id));
    record_add(arena, study, "program", arena_printf(arena, "%016" PRIx64, program));
    copy_fields(lab, study, subject->built,
                (const char *[]){"region", "target", "file", "line", "features", NULL});
    record_add(arena, study, "code", code);
    record_add(arena, study, "processor", processor);
    record_add(arena, study, "machine", machine);
    return study;
}

static bool has_subject(const struct lab *lab, const struct record *built)
{
    FOR_EACH_ITEM (struct subject, subject, lab->subjects)
        if (is_alike(subject->built, built))
            return true;
    return false;
}

/* A region that has been measured has a winner, if only the default, so the network leaves it. */
static void add_subject(struct lab *lab, const struct record *built)
{
    struct subject *subject = NEW(lab->arena, struct subject);
    subject->built = built;
    struct record *record = study_record(lab, subject);
    subject->study = study_with_id(lab->studies, record_text(record, "id"));
    if (!subject->study) {
        list_add(lab->arena, &lab->studies, subject->study = study_new(lab->arena, record));
        list_add(lab->arena, &lab->news, record);
    }
    const struct record *winner =
        find_winner(lab->records, record_text(built, "region"), record_text(built, "target"));
    if (winner)
        recipe_parse(lab->arena, record_text(winner, "plan"), &subject->winner);
    else
        note_winner(lab, subject, &(struct recipe){{0}}, 0);
    list_add(lab->arena, &lab->subjects, subject);
}

static void find_subjects(struct lab *lab, const struct run *run)
{
    FOR_EACH_ITEM (struct record, built, lab->places) {
        const struct timing timing = timing_of(lab, built, run);
        const bool is_on_device = timing.device_seconds > timing.seconds / 2;
        if (timing.seconds > 0 && record_says(built, "target", "device") == is_on_device &&
            !has_subject(lab, built))
            add_subject(lab, built);
    }
}

/* Code for devices takes longest to build, so leave it out if none was used. */
static bool find_default(struct lab *lab, struct run *run)
{
    if (!build_default(lab) || !run_first(lab, run))
        return false;
    bool is_for_cpu = record_find(lab->places, "built", "target", "device") &&
                      record_find(lab->places, "built", "target", "cpu");
    FOR_EACH_ITEM (struct timing, timing, run->timings)
        is_for_cpu &= timing->device_seconds <= 0;
    lab->program.is_for_cpu = is_for_cpu;
    return !is_for_cpu || build_default(lab);
}

bool lab_open(struct lab *lab, const struct request *request)
{
    struct arena *arena = arena_new();
    const double start = seconds_now();
    *lab = (struct lab){.arena = arena,
                        .request = request,
                        .program = {.arena = arena, .channel = -1},
                        .start = start,
                        .deadline = start + request->budget};
    const char *problem = store_read(arena, request->path, &lab->records);
    if (problem) {
        say("%s", problem);
        return false;
    }
    lab->studies = history_load(arena, lab->records);
    struct run run;
    if (!program_open(&lab->program, request->command, request->runner,
                      start + request->budget / 4) ||
        !find_default(lab, &run))
        return false;
    find_subjects(lab, &run);
    if (!lab->subjects.count) {
        say("the run entered no region, or did not end by exit, so there is nothing to time");
        return false;
    }
    take_default(lab, &run);
    lab_save(lab);
    for (int i = 1; i < FIRST_RUNS && lab_has_time(lab, run.seconds); i++)
        run_default(lab);
    return !lab->has_failed;
}

void lab_close(struct lab *lab)
{
    program_close(&lab->program);
    answer_free(&lab->answer);
    arena_free(lab->arena);
}
