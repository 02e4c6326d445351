#include "core/jobs/sample/files.h"

#include "common/formats/npy.h"
#include "common/numeric/moments.h"
#include "common/system/text.h"
#include "core/runtime/folder/log.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct mv_sample_files {
    const mv_device_info *info;
    char *npy_path;
    mv_log_file *npy, *csv; /* csv may be NULL */
    uint64_t count, clipped;
    mv_moments currents[];
};

mv_sample_files *mv_sample_files_new(const mv_folder *folder, const mv_device_info *info,
                                     bool csv) {
    mv_sample_files *samples = g_malloc0(sizeof *samples + info->readouts * sizeof(mv_moments));
    g_autofree char *csv_path = mv_folder_file(folder, "samples.csv");
    samples->info = info;
    samples->npy_path = mv_folder_file(folder, MV_SAMPLES_FILE);
    samples->npy = mv_log_file_new(samples->npy_path);
    samples->csv = csv ? mv_log_file_new(csv_path) : NULL;
    return samples;
}

void mv_sample_files_free(mv_sample_files *samples) {
    if (samples) {
        mv_log_file_free(samples->npy);
        g_clear_pointer(&samples->csv, mv_log_file_free);
        g_free(samples->npy_path);
        g_free(samples);
    }
}

uint64_t mv_sample_files_count(const mv_sample_files *samples) {
    return samples->count;
}

static GString *npy_header(const mv_sample_files *samples) {
    const size_t shape[] = {samples->count, samples->info->electrodes + samples->info->readouts};
    return mv_npy_header("<f8", G_N_ELEMENTS(shape), shape);
}

static mv_status append_npy(mv_sample_files *samples, size_t rows, const double *volts,
                            const double *currents, mv_error *error) {
    const size_t electrodes = samples->info->electrodes, readouts = samples->info->readouts;
    g_autoptr(GString) bytes =
        mv_log_file_length(samples->npy) == 0 ? npy_header(samples) : g_string_new(NULL);
    for (size_t row = 0; row < rows; row++) {
        g_string_append_len(bytes, (const char *)(volts + row * electrodes),
                            (gssize)(electrodes * sizeof *volts));
        g_string_append_len(bytes, (const char *)(currents + row * readouts),
                            (gssize)(readouts * sizeof *currents));
    }
    return mv_log_file_append(samples->npy, bytes->str, bytes->len, error);
}

static void append_csv_header(const mv_device_info *info, GString *text) {
    for (size_t i = 0; i < info->electrodes; i++) {
        g_string_append_printf(text, "%svoltage_%zu", i ? "," : "", i);
    }
    for (size_t i = 0; i < info->readouts; i++) {
        g_string_append_printf(text, ",current_%zu", i);
    }
    g_string_append_c(text, '\n');
}

static mv_status append_csv(mv_sample_files *samples, size_t rows, const double *volts,
                            const double *currents, mv_error *error) {
    const size_t electrodes = samples->info->electrodes, readouts = samples->info->readouts;
    g_autoptr(GString) text = g_string_new(NULL);
    if (mv_log_file_length(samples->csv) == 0) {
        append_csv_header(samples->info, text);
    }
    for (size_t row = 0; row < rows; row++) {
        g_string_append(text, mv_format_real(volts[row * electrodes]).text);
        mv_append_cells(text, volts + row * electrodes + 1, electrodes - 1);
        mv_append_cells(text, currents + row * readouts, readouts);
        g_string_append_c(text, '\n');
    }
    return mv_log_file_append(samples->csv, text->str, text->len, error);
}

static void tally(mv_sample_files *samples, const double *currents) {
    const mv_range *limits = samples->info->clipping;
    bool clipped = false;
    for (size_t i = 0; i < samples->info->readouts; i++) {
        clipped =
            clipped || (limits && (currents[i] <= limits->low || currents[i] >= limits->high));
        if (isfinite(currents[i])) {
            mv_moments_add(&samples->currents[i], currents[i]);
        }
    }
    samples->clipped += clipped;
    samples->count++;
}

mv_status mv_sample_files_append(mv_sample_files *samples, size_t rows, const double *volts,
                                 const double *currents, mv_error *error) {
    /* A log that fails to write keeps the bytes, so the files and the count stay in step. */
    const mv_status npy = append_npy(samples, rows, volts, currents, error);
    const mv_status csv = samples->csv ? append_csv(samples, rows, volts, currents, error) : MV_OK;
    for (size_t row = 0; row < rows; row++) {
        tally(samples, currents + row * samples->info->readouts);
    }
    return npy != MV_OK ? npy : csv;
}

/* The header keeps its size, and never counts a row that is not on disk yet. */
static mv_status update_header(const mv_sample_files *samples, mv_error *error) {
    g_autoptr(GString) header = npy_header(samples);
    const int file = open(samples->npy_path, O_WRONLY | O_CLOEXEC);
    const bool written = file >= 0 &&
                         pwrite(file, header->str, header->len, 0) == (ssize_t)header->len &&
                         fdatasync(file) == 0;
    const int cause = errno;
    if (file >= 0) {
        close(file);
    }
    return written ? MV_OK
                   : mv_fail(error, MV_FAILED, "cannot write %s: %s", samples->npy_path,
                             g_strerror(cause));
}

mv_status mv_sample_files_flush(mv_sample_files *samples, mv_error *error) {
    MV_TRY(mv_sample_files_append(samples, 0, NULL, NULL, error)); /* the headers, if need be */
    MV_TRY(mv_log_file_flush(samples->npy, true, error));
    MV_TRY(update_header(samples, error));
    return samples->csv ? mv_log_file_flush(samples->csv, true, error) : MV_OK;
}

void mv_sample_files_transfer(mv_sample_files *samples, mv_state *state) {
    MV_STATE_FIELD(state, samples->count);
    MV_STATE_FIELD(state, samples->clipped);
    MV_STATE_ARRAY(state, samples->currents, samples->info->readouts);
    mv_log_file_transfer(samples->npy, state);
    if (samples->csv) {
        mv_log_file_transfer(samples->csv, state);
    }
}

void mv_sample_files_describe(const mv_sample_files *samples, json_t *result) {
    json_t *currents = json_array();
    for (size_t i = 0; i < samples->info->readouts; i++) {
        const mv_moments *own = &samples->currents[i];
        json_array_append_new(currents,
                              json_pack("{so so so so}", "min", mv_json_real(own->min), "max",
                                        mv_json_real(own->max), "mean", mv_json_real(own->mean),
                                        "std", mv_json_real(sqrt(mv_moments_variance(own)))));
    }
    json_object_set_new(result, "points", json_integer((json_int_t)samples->count));
    json_object_set_new(result, "clipped", json_integer((json_int_t)samples->clipped));
    json_object_set_new(result, "currents", currents);
}

void mv_sample_files_summarise(const mv_sample_files *samples, GString *text) {
    for (size_t i = 0; samples->count > 0 && i < samples->info->readouts; i++) {
        const mv_moments *own = &samples->currents[i];
        g_string_append_printf(text, "current %zu: %.4g to %.4g nA, mean %.4g, deviation %.4g\n", i,
                               own->min, own->max, own->mean, sqrt(mv_moments_variance(own)));
    }
    if (samples->clipped > 0) {
        g_string_append_printf(text,
                               "clipped: %" G_GUINT64_FORMAT " points, which training leaves out\n",
                               samples->clipped);
    }
}
