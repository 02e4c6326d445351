/* Images stay as bytes, which take an eighth of the memory that their inputs would. */
#include "common/formats/idx.h"
#include "common/numeric/matrix.h"
#include "core/runtime/plugin/runtime.h"
#include "core/search/task/kinds.h"

enum { WHITE = UINT8_MAX };

/* Such as train-images-idx3-ubyte.gz, t10k-labels.idx1-ubyte or
 * emnist-digits-test-images-idx3-ubyte. */
static mv_status find_file(const mv_value *folder, const char *share, const char *content,
                           char **path, mv_error *error) {
    g_autofree char *pattern = g_strdup_printf("(%s)-%s[-.]idx[13]-ubyte(\\.gz)?$", share, content);
    g_autoptr(GDir) entries = g_dir_open(folder->text, 0, NULL);
    g_autofree char *found = NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *whole = g_build_filename(folder->text, name, NULL);
        if (!g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
            !g_file_test(whole, G_FILE_TEST_IS_REGULAR) ||
            (found && g_str_has_prefix(whole, found))) {
            continue;
        }
        if (found && !g_str_has_prefix(found, whole)) {
            return mv_fail_at(error, folder,
                              "%s and %s may both be the %s; keep one set in the folder", found,
                              whole, content);
        }
        mv_set_text(&found, whole);
    }
    *path = g_steal_pointer(&found);
    return *path ? MV_OK
                 : mv_fail_at(error, folder, "%s %s %.*s-%s-idx%d-ubyte, with or without .gz",
                              folder->text, entries ? "has no file" : "is no folder that holds",
                              (int)strcspn(share, "|"), share, content, *content == 'i' ? 3 : 1);
}

static mv_status append_images(mv_task *task, const char *path, size_t *count, mv_error *error) {
    size_t shape[3], size = *count * task->height * task->width;
    MV_TRY(mv_idx_append(path, 3, shape, &task->pixels, &size, error));
    if (task->height > 0 && (shape[1] != task->height || shape[2] != task->width)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: its images are %zu x %zu, but those for training are %zu x %zu", path,
                       shape[1], shape[2], task->height, task->width);
    }
    task->height = shape[1];
    task->width = shape[2];
    *count += shape[0];
    return MV_OK;
}

static mv_status append_share(const mv_value *folder, const char *share, mv_task *task,
                              uint8_t **labels, size_t *count, mv_error *error) {
    g_autofree char *images = NULL, *classes = NULL;
    size_t labelled = *count, length;
    MV_TRY(find_file(folder, share, "images", &images, error));
    MV_TRY(find_file(folder, share, "labels", &classes, error));
    MV_TRY(append_images(task, images, count, error));
    MV_TRY(mv_idx_append(classes, 1, &length, labels, &labelled, error));
    return labelled == *count
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT, "%s has %zu labels, but %s has %zu images", classes,
                         length, images, *count + length - labelled);
}

/* The labels that occur become the classes, in their order. */
static void name_classes(mv_task *task, uint8_t *labels, size_t count) {
    size_t class_of[WHITE + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        class_of[labels[i]] = 1;
    }
    task->words = g_new0(char *, WHITE + 2);
    for (size_t label = 0; label <= WHITE; label++) {
        if (class_of[label]) {
            task->words[task->classes] = g_strdup_printf("%zu", label);
            class_of[label] = task->classes++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        labels[i] = (uint8_t)class_of[labels[i]];
    }
}

static mv_status deal(const mv_task_source *source, mv_task *task, const uint8_t *labels,
                      size_t known, size_t count, mv_error *error) {
    mv_random random = mv_random_stream(mv_runtime_host(source->runtime),
                                        (uint64_t)mv_get_int(source->section, "seed"), "split");
    size_t held = (size_t)floor(mv_get_real(source->section, "validation") * (double)known);
    const size_t sizes[MV_SHARES] = {known - held, held, count - known};
    for (size_t share = 0; share < MV_SHARES; share++) {
        MV_TRY(mv_points_allocate(&task->shares[share], sizes[share], 0, 1, error));
        task->shares[share].count = 0;
        task->shares[share].pixels = task->pixels;
    }
    for (size_t row = 0; row < count; row++) {
        const bool holds = row < known && mv_random_below(&random, known - row) < held;
        mv_points *points = row >= known ? &task->test : holds ? &task->validation : &task->train;
        held -= holds;
        points->targets[points->count] = labels[row];
        points->rows[points->count++] = row;
    }
    return MV_OK;
}

void mv_task_shape_images(mv_task *task) {
    mv_task_shape(task, task->height * task->width, 1);
    for (size_t i = 0; i < task->input_count; i++) {
        task->spans[i] = (mv_range){0, WHITE};
    }
}

mv_status mv_make_images(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *folder = mv_get(source->section, "folder");
    if (source->layout || source->wanted == MV_TARGETS_VALUES) {
        return mv_fail_at(
            error, source->section,
            "images need the `network` key, and a criterion of classes such as cross_entropy");
    }
    g_autofree uint8_t *labels = NULL;
    size_t count = 0;
    MV_TRY(append_share(folder, "train", task, &labels, &count, error));
    const size_t known = count;
    MV_TRY(append_share(folder, "t10k|test", task, &labels, &count, error));
    mv_task_shape_images(task);
    name_classes(task, labels, count);
    if (task->classes < 2) {
        return mv_fail_at(error, folder, "the images are all of one class");
    }
    return deal(source, task, labels, known, count, error);
}

mv_status mv_task_read_images(mv_task *task, const char *path, mv_points *rows, mv_error *error) {
    size_t count = 0;
    MV_TRY(append_images(task, path, &count, error));
    MV_TRY(mv_points_allocate(rows, count, 0, 0, error));
    rows->pixels = task->pixels;
    return MV_OK;
}

void mv_points_gather(const mv_points *points, size_t input_count, const size_t *picks,
                      size_t count, float *inputs) {
    for (size_t k = 0; k < count; k++, inputs += input_count) {
        /* Shuffled images come from main memory, so the next is fetched meanwhile. */
        for (size_t i = 0; points->pixels && k + 1 < count && i < input_count; i += 64) {
            __builtin_prefetch(points->pixels + points->rows[picks[k + 1]] * input_count + i);
        }
        if (points->pixels) {
            mv_scale_bytes(points->pixels + points->rows[picks[k]] * input_count, input_count,
                           inputs);
        }
        for (size_t i = 0; !points->pixels && i < input_count; i++) {
            inputs[i] = (float)points->inputs[picks[k] * input_count + i];
        }
    }
}
