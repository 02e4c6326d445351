/* The report of a sweep. */
#include "core/report/figures/best.h"
#include "core/report/kind.h"

enum { MOST_PEAKS_LISTED = 10, MOST_CONTROLS_LISTED = 12, FIRST_CONTROL = 3 };

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *result = saved->result, *robust = mv_json_at(result, "most_robust");
    if (mv_judge_best(saved, overview)) {
        mv_overview_explain(overview, "This is the best of %s.",
                            mv_say_counted(mv_real_at(result, "evaluations"), "cell").text);
        mv_overview_state(
            overview, MV_PLAIN,
            mv_say("Best fitness %s", mv_say_real(mv_real_at(result, "best.fitness")).text).text);
    }
    if (robust && json_equal(mv_json_at(robust, "index"), mv_json_at(result, "best.index"))) {
        mv_overview_explain(overview, "The best peak is also the most robust.");
    } else if (robust) {
        mv_overview_explain(overview, "The most robust peak is another, with a fitness of %s.",
                            mv_say_real(mv_real_at(robust, "fitness")).text);
    }
    mv_overview_tile(overview, "Best robustness", mv_say_real, mv_real_at(robust, "robustness"));
    mv_overview_tile(overview, "Cells", mv_say_count, mv_real_at(result, "sweep.cells"));
    mv_overview_tile(overview, "Unusable", mv_say_count, mv_real_at(result, "sweep.unusable"));
    mv_overview_tile(overview, "Measurements", mv_say_count, mv_real_at(result, "measurements"));
}

typedef struct peak_list {
    const mv_saved_job *saved;
    mv_page *page;
    size_t controls[MOST_CONTROLS_LISTED];
    size_t lists; /* peaks.csv has one by fitness, and then one by robustness */
} peak_list;

static mv_status list_peak(void *context, const mv_table *row, mv_error *error) {
    (void)error;
    peak_list *self = context;
    if (row->cells[0] == 1) {
        mv_page_note(self->page, "%s",
                     self->lists++ == 0
                         ? "By fitness."
                         : "By robustness, the worst fitness within one step of a cell.");
        mv_page_columns(self->page, (const char *[]){"Rank", "Fitness", "Robustness", NULL});
        for (size_t i = FIRST_CONTROL; i < row->columns; i++) {
            const size_t electrode =
                mv_control_electrode(self->saved, self->controls[i - FIRST_CONTROL]);
            mv_page_column(self->page, mv_say("Electrode %zu (V)", electrode).text);
        }
    }
    for (size_t i = 0; i < row->columns && row->cells[0] <= MOST_PEAKS_LISTED; i++) {
        const double value = row->cells[i];
        (i == 0 ? mv_page_row : mv_page_cell)(
            self->page, (i < FIRST_CONTROL ? mv_say_real(value) : mv_say_fixed(value, 3)).text);
    }
    return MV_OK;
}

/* A control that was held still is the same in every row, and is left out. */
static void list_peaks(const mv_saved_job *saved, mv_page *page) {
    const json_t *shape = mv_json_at(saved->result, "sweep.shape");
    peak_list list = {.saved = saved, .page = page};
    mv_phrase names[MOST_CONTROLS_LISTED];
    const char *columns[FIRST_CONTROL + MOST_CONTROLS_LISTED + 1] = {"rank", "fitness",
                                                                     "robustness"};
    size_t swept = 0;
    for (size_t i = 0; i < json_array_size(shape); i++) {
        if (mv_size_in(shape, i) > 1 && swept < MOST_CONTROLS_LISTED) {
            list.controls[swept] = i;
            names[swept] = mv_say("control_%zu", i);
            columns[FIRST_CONTROL + swept] = names[swept].text;
        }
        swept += mv_size_in(shape, i) > 1;
    }
    mv_page_limit(page, swept, MOST_CONTROLS_LISTED, "swept controls");
    mv_saved_job_scan(saved, page, "peaks.csv", columns, list_peak, &list);
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    MV_DRAW(slices, saved, page);
    mv_page_section(page, "Peaks");
    list_peaks(saved, page);
    mv_page_section(page, "The best cell");
    mv_draw_best(saved, page);
}

const mv_report_kind mv_sweep_report = {"sweep", NULL, "A sweep", judge, draw, mv_compare_best};
