/* The report of a sampling: IV curves or the spread of the currents, and drift. */
#include "core/report/figures/npy_reader.h"
#include "core/report/kind.h"

enum {
    MOST_CURVES = 16,
    MOST_READOUTS = 6,
    MOST_CURVE_ROWS = 1000,
    MOST_ROWS = 20000,
    BINS = 40,
    STEPS = 12
};

static const char drift_caption[] =
    "How far a fixed batch of points has moved from its first reading.";

typedef struct samples {
    const json_t *result;
    const mv_npy_reader *file;
    size_t rows, electrodes, readouts;
    double *row; /* voltages, then currents */
} samples;

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *result = saved->result, *drift = mv_json_at(result, "drift");
    const bool drifted = json_is_true(mv_json_at(drift, "exceeded"));
    mv_overview_state(overview, drifted ? MV_POOR : MV_GOOD,
                      mv_say("%s sampled%s",
                             mv_say_counted(mv_real_at(result, "points"), "point").text,
                             drifted ? ", but the device drifted" : "")
                          .text);
    mv_overview_explain(overview, "The pattern is %s.", mv_text_at(result, "pattern"));
    if (mv_json_at(drift, "largest")) {
        mv_overview_explain(overview,
                            "The reference batch changed by up to %s, and %s is tolerated.",
                            mv_say_current(mv_real_at(drift, "largest")).text,
                            mv_say_current(mv_real_at(drift, "tolerance")).text);
    }
    if (mv_size_at(result, "device.readouts") > 1) {
        mv_overview_explain(overview, "The currents below are those of read-out 0.");
    }
    const json_t *currents = json_array_get(mv_json_at(result, "currents"), 0);
    mv_overview_tile(overview, "Points", mv_say_count, mv_real_at(result, "points"));
    mv_overview_tile(overview, "Clipped", mv_say_count, mv_real_at(result, "clipped"));
    mv_overview_tile(overview, "Lowest current", mv_say_current, mv_real_at(currents, "min"));
    mv_overview_tile(overview, "Highest current", mv_say_current, mv_real_at(currents, "max"));
    mv_overview_tile(overview, "Standard deviation", mv_say_current, mv_real_at(currents, "std"));
    mv_overview_tile(overview, "Largest drift", mv_say_current, mv_real_at(drift, "largest"));
}

static void read_row(const samples *self, size_t row) {
    const size_t width = self->electrodes + self->readouts;
    mv_npy_reader_read(self->file, row * width, width, self->row);
}

static mv_series *add_readout_line(const samples *self, mv_chart *chart, size_t readout) {
    return mv_chart_add_line(chart, readout,
                             self->readouts > 1 ? mv_say("Read-out %zu", readout).text : NULL);
}

/* The way back is dashed, so that hysteresis shows its direction. */
static void add_iv_curve(const samples *self, mv_chart *chart, size_t electrode, size_t readout,
                         size_t first, size_t end) {
    const mv_phrase which =
        self->readouts > 1 ? mv_say("Read-out %zu, ", readout) : (mv_phrase){""};
    mv_series *ways[2] = {
        mv_chart_add(chart, MV_LINE, (mv_colour)readout,
                     mv_say("%s%sising", which.text, *which.text ? "r" : "R").text),
        mv_chart_add(chart, MV_DASHED_LINE, self->readouts > 1 ? (mv_colour)readout : MV_ORANGE,
                     mv_say("%s%salling", which.text, *which.text ? "f" : "F").text)};
    ways[0]->thinning = ways[1]->thinning = MV_KEEP_ALL;
    mv_xy last = {-INFINITY, NAN};
    for (size_t row = first; row < end; row += 1 + (end - first) / MOST_CURVE_ROWS) {
        read_row(self, row);
        const mv_xy next = {self->row[electrode], self->row[self->electrodes + readout]};
        mv_series *way = ways[next.x < last.x || ways[1]->seen > 0];
        if (way->seen == 0) {
            mv_series_add(way, last.x, last.y);
        }
        mv_series_add(way, next.x, next.y);
        last = next;
    }
}

static void draw_iv_curves(const samples *self, mv_page *page) {
    const json_t *electrodes = mv_json_at(self->result, "iv.electrodes");
    const size_t length = mv_size_at(self->result, "iv.points_per_curve");
    const size_t curves =
        mv_page_limit(page, json_array_size(electrodes), MOST_CURVES, "IV curves");
    for (size_t curve = 0; curve < curves; curve++) {
        const size_t electrode = mv_size_in(electrodes, curve),
                     end = MIN((curve + 1) * length, self->rows);
        g_autoptr(mv_chart) chart =
            mv_chart_new(mv_say("Electrode %zu (V)", electrode).text, "Current (nA)");
        for (size_t k = 0; k < MIN(self->readouts, MOST_READOUTS) && electrode < self->electrodes;
             k++) {
            add_iv_curve(self, chart, electrode, k, curve * length, end);
        }
        mv_page_figure(page, chart, mv_say("iv-%zu", electrode).text,
                       mv_say("IV curve of electrode %zu", electrode).text,
                       "The others are held still.");
    }
}

typedef struct tally {
    double count, volts, current;
} tally;

typedef struct summary {
    size_t rows;
    double histograms[MOST_READOUTS][BINS];
    tally responses[MV_DISTINCT_LINES][STEPS]; /* of the first read-out, for each electrode */
} summary;

static size_t bin_of(double value, mv_range range, size_t bins) {
    const double place = (value - range.low) / (range.high - range.low) * (double)bins;
    return place > 0 ? (size_t)fmin(place, (double)bins - 1) : 0;
}

static mv_range current_range(const samples *self, size_t readout) {
    const json_t *currents = json_array_get(mv_json_at(self->result, "currents"), readout);
    return (mv_range){mv_real_at(currents, "min"), mv_real_at(currents, "max")};
}

static void add_row(const samples *self, summary *sums) {
    const double *currents = self->row + self->electrodes;
    if (!isfinite(currents[0])) {
        return;
    }
    sums->rows++;
    for (size_t k = 0; k < MIN(self->readouts, MOST_READOUTS); k++) {
        sums->histograms[k][bin_of(currents[k], current_range(self, k), BINS)]++;
    }
    const json_t *ranges = mv_json_at(self->result, "device.ranges");
    for (size_t i = 0; i < MIN(self->electrodes, MV_DISTINCT_LINES); i++) {
        tally *step = &sums->responses[i][bin_of(self->row[i], mv_range_in(ranges, i), STEPS)];
        *step = (tally){step->count + 1, step->volts + self->row[i], step->current + currents[0]};
    }
}

static void draw_histograms(const samples *self, const summary *sums, mv_page *page) {
    g_autoptr(mv_chart) chart = mv_chart_new("Current (nA)", "Share of the readings (%)");
    mv_range_include(&chart->y.range, 0);
    for (size_t k = 0; k < MIN(self->readouts, MOST_READOUTS); k++) {
        const mv_range range = current_range(self, k);
        mv_series *line = add_readout_line(self, chart, k);
        for (size_t corner = 0; corner < 2 * BINS; corner++) {
            const size_t bin = corner / 2, edge = bin + corner % 2;
            mv_series_add(line, range.low + (range.high - range.low) * (double)edge / BINS,
                          100 * sums->histograms[k][bin] / (double)sums->rows);
        }
    }
    mv_page_figure(page, chart, "currents", "Spread of the currents", "From %s, in %d bins.",
                   mv_say_counted((double)sums->rows, "reading").text, BINS);
}

static void draw_responses(const samples *self, const summary *sums, mv_page *page) {
    g_autoptr(mv_chart) chart = mv_chart_new("Voltage (V)", "Mean current (nA)");
    const size_t lines = mv_page_limit(page, self->electrodes, MV_DISTINCT_LINES, "electrodes");
    for (size_t i = 0; i < lines; i++) {
        mv_series *line = mv_chart_add_line(chart, i, mv_say("Electrode %zu", i).text);
        for (const tally *step = sums->responses[i]; step < sums->responses[i] + STEPS; step++) {
            mv_series_add(line, step->volts / step->count, step->current / step->count);
        }
    }
    mv_page_figure(page, chart, "iv-mean", "Mean IV curves",
                   "The current%s against each voltage, averaged over all the others.",
                   self->readouts > 1 ? " of read-out 0" : "");
}

/* Of a long file, the rows that the golden ratio picks: even, and in step with no wave. */
static void draw_summaries(const samples *self, mv_page *page) {
    const double golden = 0.6180339887498949;
    summary sums = {0};
    for (size_t i = 0; i < MIN(self->rows, MOST_ROWS); i++) {
        read_row(self, self->rows <= MOST_ROWS
                           ? i
                           : (size_t)(fmod((double)i * golden, 1) * (double)self->rows));
        add_row(self, &sums);
    }
    draw_responses(self, &sums, page);
    draw_histograms(self, &sums, page);
}

static void draw_samples(const mv_saved_job *saved, mv_page *page) {
    const json_t *result = saved->result;
    g_autoptr(mv_npy_reader) file = NULL;
    mv_error error;
    samples self = {.result = result,
                    .rows = mv_size_at(result, "points"),
                    .electrodes = MIN(mv_size_at(result, "device.electrodes"), MV_MAX_ELECTRODES),
                    .readouts = MIN(mv_size_at(result, "device.readouts"), MV_MAX_READOUTS)};
    if (self.rows == 0 || self.readouts == 0) {
        return;
    }
    if (mv_npy_reader_open(saved, "samples.npy", &file, &error) != MV_OK) {
        mv_page_note(page, "The readings are left out. %s", error.message);
        return;
    }
    double row[MV_MAX_ELECTRODES + MV_MAX_READOUTS];
    mv_page_limit(page, self.readouts, MOST_READOUTS, "read-outs");
    self.file = file;
    self.row = row;
    (mv_json_at(result, "iv") ? draw_iv_curves : draw_summaries)(&self, page);
}

static mv_status take_drift(void *context, const mv_table *row, mv_error *error) {
    (void)error;
    mv_series **series = context;
    for (size_t i = 0; series[i]; i++) {
        mv_series_add(series[i], row->cells[0], row->cells[1 + i]);
    }
    return MV_OK;
}

/* `series` ends with NULL, and gets the RMS change and then the mean one. */
static void read_drift(const mv_saved_job *saved, mv_chart *chart, mv_series **series,
                       mv_page *page) {
    chart->x.whole = true;
    mv_saved_job_scan(saved, page, "drift.csv",
                      (const char *[]){"points", "rms_change", "mean_change", NULL}, take_drift,
                      series);
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    g_autoptr(mv_chart) chart = mv_chart_new("Points sampled", "Change in current (nA)");
    mv_series *rms = mv_chart_add_line(chart, 0, "RMS");
    mv_page_section(page, "The readings");
    draw_samples(saved, page);
    read_drift(saved, chart, (mv_series *[]){rms, mv_chart_add_line(chart, 1, "Mean"), NULL}, page);
    mv_series_add(mv_chart_add(chart, MV_LEVELS, MV_INK, "Tolerance"), 0,
                  mv_real_at(saved->result, "drift.tolerance"));
    mv_page_figure(page, chart, "drift", "Drift", "%s", drift_caption);
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    mv_chart *chart =
        mv_overlay_chart(overlay, "Drift", "Points sampled", "RMS change (nA)", drift_caption);
    read_drift(saved, chart, (mv_series *[]){mv_overlay_line(overlay, chart), NULL}, overlay->page);
}

const mv_report_kind mv_sample_report = {"sample", NULL, "A sampling", judge, draw, compare};
