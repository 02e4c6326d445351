/* Which classes a network takes for which. */
#include "core/report/saved_job.h"

enum { MOST_LISTED = 12, LONGEST_CLASS = 12 };

static mv_phrase name_of(const mv_saved_job *saved, size_t class) {
    const char *name =
        json_string_value(json_array_get(mv_json_at(saved->result, "classes"), class));
    return mv_say_shortened(name ? name : "", LONGEST_CLASS);
}

static void list_counts(const mv_saved_job *saved, const json_t *counts, mv_page *page) {
    mv_page_column(page, "Target, and predicted");
    for (size_t i = 0; i < json_array_size(counts); i++) {
        mv_page_column(page, name_of(saved, i).text);
    }
    for (size_t target = 0; target < json_array_size(counts); target++) {
        mv_page_row(page, name_of(saved, target).text);
        for (size_t i = 0; i < json_array_size(counts); i++) {
            mv_page_cell(page, mv_say_count(mv_real_in(json_array_get(counts, target), i)).text);
        }
    }
}

MV_FIGURE(confusion) {
    const json_t *counts = mv_json_at(saved->result, "confusion.counts");
    const size_t classes = json_array_size(counts);
    if (classes < 2 || classes > 100) {
        return;
    }
    const mv_range span = {0, (double)classes - 1};
    g_autoptr(mv_chart) chart = mv_chart_new("Predicted class, from 0", "Target class, from 0");
    chart->x.whole = chart->y.whole = true;
    chart->field = mv_field_new(classes, classes, span, span, "Rows");
    for (size_t i = 0; i < classes * classes; i++) {
        chart->field->values[i] = mv_real_in(json_array_get(counts, i / classes), i % classes);
    }
    mv_page_section(page, "Confusion matrix");
    mv_page_figure(page, chart, "confusion", "Predicted against target", "Of the %s points.",
                   mv_text_at(saved->result, "confusion.share"));
    if (classes <= MOST_LISTED) {
        list_counts(saved, counts, page);
    }
}
