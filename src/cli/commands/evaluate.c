#include "cli/command.h"
#include "cli/evaluation/leave_one_out.h"
#include "cli/evaluation/report.h"
#include "cli/evaluation/scores.h"
#include "cli/evaluation/trial.h"
#include "cli/likes.h"
#include "cli/scale_guess.h"
#include "events/decoder.h"
#include "formats/reader.h"
#include "system/clock.h"
#include "system/log.h"
#include "system/pool.h"

static const struct option_spec evaluate_options[] = {
    {"holdout", OPTION_REAL, "SHARE", "0.2", "Hold out this share of the ratings at random",
     .low = 0.001, .high = 0.999},
    {"folds", OPTION_INT, "K", NULL, "Hold out each of K random parts in turn", .low = 2,
     .high = 100},
    {"test", OPTION_TEXT, "FILE", .help = "Learn from all of RATINGS, and predict this file"},
    {"progressive", OPTION_FLAG, .help = "In order of time, predict each rating and then learn it"},
    {"protocol", OPTION_CHOICE, "paper",
     .help = "Leave one rating out at a time, as Morrison and Mahadevan did"},
    {"seed", OPTION_INT, "N", "1", .help = "Chooses the held-out ratings, or the tested users"},
    {"work-every", OPTION_INT, "N", "2000",
     "With --progressive, events for each slice of deferred work", .low = 1, .high = 1e9},
    {"sample", OPTION_INT, "K", "100", "With --protocol paper, how many users to test", .low = 1,
     .high = 1e9},
    {"quick", OPTION_FLAG, .help = "Leave out the comparison without GENs, which doubles the time"},
    {0},
};

struct study {
    struct options *options;
    struct workers *workers;
    struct dataset ratings, test;
    struct scores scores;
    double seconds;
    struct error error;
};

static bool compares_gens(const struct study *study) {
    return !options_flag(study->options, "quick") && !options_is(study->options, "model", "paper");
}

/* NULL on failure. */
static struct trial *learn(struct study *study, const struct observation *events, size_t count) {
    struct trial *trial = trial_open(study->options, study->workers, &study->error);
    if (trial && trial_load(trial, events, count, &study->error) &&
        trial_settle(trial, &study->error))
        return trial;
    trial_close(trial);
    return NULL;
}

static void warn_of_overlap(const struct model *model, const struct observation *held_out,
                            size_t count) {
    size_t learnt = 0;
    for (const struct observation *held = held_out; held < held_out + count; held++) {
        uint32_t user = matrix_find(&model->matrix, USERS, bytes_of(held->user));
        uint32_t item = matrix_find(&model->matrix, ITEMS, bytes_of(held->item));
        struct cells rated = matrix_cells(&model->matrix, USERS, user);
        learnt += index_of(rated.others, rated.count, item) < rated.count;
    }
    if (learnt)
        log_warning("%zu of %zu test pairs are also among the training ratings, which lowers the "
                    "error; and as lists leave out rated items, it lowers nDCG and recall too",
                    learnt, count);
}

static bool learn_and_test(struct study *study, const struct observation *training,
                           size_t training_count, const struct observation *held_out,
                           size_t held_count) {
    if (training_count == 0)
        return FAIL(&study->error, "no rating is left to learn from; there are too few");
    double started_s = clock_steady_s();
    struct trial *trial = learn(study, training, training_count);
    if (!trial) return false;
    scores_add_test(&study->scores, trial->model, held_out, held_count, study->workers);
    study->seconds += clock_steady_s() - started_s;
    if (options_given(study->options, "test")) warn_of_overlap(trial->model, held_out, held_count);
    trial->model->without_gens = true;
    if (compares_gens(study))
        scores_add_test(&study->scores, trial->model, held_out, held_count, study->workers);
    trial_close(trial);
    return true;
}

/* Holds out the ratings whose hashes, as shares of 1, are from `low` up to `high`. */
static bool test_part(struct study *study, struct dataset *ratings, double low, double high) {
    uint64_t seed = (uint64_t)options_int(study->options, "seed");
    struct observation *events = ratings->events.items;
    size_t held = 0, count = ratings->events.count;
    for (size_t k = 0; k < count; k++) {
        struct observation event = events[k];
        uint64_t hash = hash_bytes(bytes_of(event.item), hash_bytes(bytes_of(event.user), seed));
        double share = (double)(hash >> 11) * 0x1p-53;
        if (share < low || share >= high) continue;
        events[k] = events[held];
        events[held++] = event;
    }
    return learn_and_test(study, events + held, count - held, events, held);
}

/* Moves to `standing` the ratings that no later event replaces or deletes. */
static bool take_standing(struct study *study, struct dataset *from, struct dataset *standing) {
    struct trial *trial = trial_open(study->options, study->workers, &study->error);
    bool ok = trial && trial_load(trial, from->events.items, from->events.count, &study->error);
    if (ok) trial_list_ratings(trial, standing);
    trial_close(trial);
    VEC_FREE(&from->events);
    return ok;
}

static bool test_on_file(struct study *study) {
    struct dataset standing = {0};
    bool ok = take_standing(study, &study->test, &standing) &&
              learn_and_test(study, study->ratings.events.items, study->ratings.events.count,
                             standing.events.items, standing.events.count);
    dataset_free(&standing);
    return ok;
}

/* Only the ratings that stand are split, or a pair rated twice could be on both sides. */
static bool test_random_parts(struct study *study) {
    struct dataset standing = {0};
    bool ok = take_standing(study, &study->ratings, &standing);
    int64_t folds =
        options_given(study->options, "folds") ? options_int(study->options, "folds") : 0;
    if (ok && !folds) ok = test_part(study, &standing, 0, options_real(study->options, "holdout"));
    for (int64_t fold = 0; ok && fold < folds; fold++)
        ok = test_part(study, &standing, (double)fold / (double)folds,
                       (double)(fold + 1) / (double)folds);
    dataset_free(&standing);
    return ok;
}

static bool stream_once(struct study *study, bool without_gens) {
    struct trial *trial = trial_open(study->options, study->workers, &study->error);
    if (!trial) return false;
    trial->model->without_gens = without_gens;
    bool ok = trial_stream(trial, study->ratings.events.items, study->ratings.events.count,
                           (size_t)options_int(study->options, "work-every"), &study->error);
    scores_add_live(&study->scores, trial->model);
    trial_close(trial);
    return ok;
}

static bool test_progressively(struct study *study) {
    dataset_sort_by_time(&study->ratings);
    double started_s = clock_steady_s();
    bool ok = stream_once(study, false);
    study->seconds = clock_steady_s() - started_s;
    return ok && (!compares_gens(study) || stream_once(study, true));
}

static bool test_as_the_paper(struct study *study) {
    struct trial *trial = learn(study, study->ratings.events.items, study->ratings.events.count);
    if (!trial) return false;
    struct arena arena = {0};
    const Kith__PaperEvaluation *result =
        leave_one_out(trial->model, (size_t)options_int(study->options, "sample"),
                      (uint64_t)options_int(study->options, "seed"), study->workers, &arena);
    bool tested = result->ratings > 0 ||
                  FAIL(&study->error, "no rating could be left out; there are too few");
    if (tested && options_flag(study->options, "json"))
        command_print_json(&result->base);
    else if (tested)
        report_paper_evaluation(result);
    arena_free(&arena);
    trial_close(trial);
    return tested;
}

static bool print_scores(struct study *study, char *protocol) {
    if (study->scores.of[MODEL].ratings == 0)
        return FAIL(&study->error, "no rating was held out; there are too few");
    Kith__Evaluation result = KITH__EVALUATION__INIT;
    Kith__Baseline rows[METHODS], *baselines[METHODS];
    for (enum method method = MODEL; method < METHODS; method++) {
        rows[method] = scores_figures(&study->scores, method);
        if (method != MODEL && !(isnan(rows[method].rmse) && isnan(rows[method].ndcg_at_10)))
            baselines[result.n_baselines++] = &rows[method];
    }
    result.baselines = baselines;
    result.protocol = protocol;
    result.model = (char *)options_text(study->options, "model");
    result.scale = (char *)options_text(study->options, "scale");
    result.ratings = (uint64_t)study->scores.of[MODEL].ratings;
    result.ranked_users = (uint64_t)study->scores.of[MODEL].users;
    result.rmse = rows[MODEL].rmse;
    result.mae = rows[MODEL].mae;
    result.ndcg_at_10 = rows[MODEL].ndcg_at_10;
    result.recall_at_10 = rows[MODEL].recall_at_10;
    result.coverage = rows[MODEL].coverage;
    result.seconds = study->seconds;
    if (options_flag(study->options, "json"))
        command_print_json(&result.base);
    else
        report_evaluation(&result, &rows[MODEL]);
    return true;
}

static bool read_files(struct study *study, const char *path) {
    const char *test_path = options_text(study->options, "test");
    if (!dataset_read(&study->ratings, path, study->options, &study->error) ||
        (test_path && !dataset_read(&study->test, test_path, study->options, &study->error)))
        return false;
    struct tally both = study->ratings.tally;
    if (test_path) {
        tally_rating(&both, study->test.tally.ratings_seen.low);
        tally_rating(&both, study->test.tally.ratings_seen.high);
    }
    struct scale scale = scale_given_or_guessed(study->options, both.ratings_seen);
    likes_check(study->options, scale, study->ratings.tally.ratings_seen);
    return options_given(study->options, "scale") ||
           options_set(study->options, "scale", scale_format(scale).text, &study->error);
}

static bool evaluate(struct study *study) {
    struct options *options = study->options;
    if (options_given(options, "protocol"))
        return options_set(options, "model", "paper", &study->error) && test_as_the_paper(study);
    if (options_flag(options, "progressive"))
        return test_progressively(study) && print_scores(study, "progressive");
    if (options_given(options, "test")) return test_on_file(study) && print_scores(study, "test");
    return test_random_parts(study) &&
           print_scores(study, options_given(options, "folds") ? "folds" : "holdout");
}

static enum exit_code run(const struct invocation *call) {
    struct options *options = call->options;
    int protocols = options_given(options, "holdout") + options_given(options, "folds") +
                    options_given(options, "test") + options_flag(options, "progressive") +
                    options_given(options, "protocol");
    if (protocols > 1)
        return command_misused(
            call, "give only one of --holdout, --folds, --test, --progressive and --protocol");
    if (options_given(options, "protocol") && options_given(options, "model") &&
        !options_is(options, "model", "paper"))
        return command_misused(call, "--protocol paper tests only --model paper");

    struct study study = {options, .workers = pool_open((size_t)options_int(options, "threads"))};
    bool ok = read_files(&study, call->arguments[0]) && evaluate(&study);
    dataset_free(&study.ratings);
    dataset_free(&study.test);
    pool_close(study.workers);
    return ok ? EXIT_OK : command_failed(&study.error);
}

const struct command evaluate_command = {
    .name = "evaluate",
    .usage = "RATINGS [--holdout 0.2 | --folds K | --test FILE | --progressive | --protocol paper]",
    .summary = "Measure the recommender's accuracy on a file of ratings",
    .details =
        "It runs the same operators as `kith run`, in memory, and compares them with simple\n"
        "baselines. The same file and options always give the same figures.",
    .options = OPTION_TABLES(evaluate_options, json_options, model_options, scale_options,
                             reader_options, decoder_options, pool_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
