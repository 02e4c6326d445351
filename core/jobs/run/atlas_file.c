/* atlas.csv: a row for each labelling, or for each behaviour that an archive holds. */
#include "core/jobs/run/plan.h"
#include <inttypes.h>

/* One entry for each labelling, the constant ones too; `controls` is NULL where none was found. */
static mv_archive_entry *collect_labellings(const mv_stage *stage) {
    const uint64_t count = mv_stage_labellings(stage) + 2;
    mv_archive_entry *entries = g_new0(mv_archive_entry, count);
    const mv_archive_extension *archive = mv_search_archive(stage->search);
    void *optimizer = stage->search->optimizer->self;
    for (size_t i = 0, held = archive ? archive->count(optimizer) : 0; i < held; i++) {
        mv_archive_entry entry = {0};
        archive->entry(optimizer, i, &entry);
        if (entry.key < count) {
            entries[entry.key] = entry;
        }
    }
    for (uint64_t labelling = 1; labelling <= stage->answers->len; labelling++) {
        const mv_answer *answer = mv_stage_answer(stage, labelling);
        entries[labelling] = (mv_archive_entry){labelling, answer->solved, answer->gap,
                                                answer->found ? answer->controls : NULL};
    }
    return entries;
}

static void end_row(GString *text, const mv_archive_entry *entry, size_t controls) {
    if (entry->controls) {
        mv_append_cells(text, &entry->value, 1);
        mv_append_cells(text, entry->controls, controls);
    }
    for (size_t i = 0; !entry->controls && i <= controls; i++) {
        g_string_append_c(text, ',');
    }
    g_string_append_c(text, '\n');
}

static void append_labellings(GString *text, const mv_stage *stage) {
    g_autofree mv_archive_entry *entries = collect_labellings(stage);
    for (uint64_t labelling = 1; labelling <= mv_stage_labellings(stage); labelling++) {
        for (size_t bit = stage->task->train.count; bit-- > 0;) {
            g_string_append_c(text, labelling >> bit & 1 ? '1' : '0');
        }
        g_string_append(text, entries[labelling].solved ? ",1" : ",0");
        end_row(text, &entries[labelling], stage->rules->experiment->layout.control_count);
    }
}

static void append_behaviours(GString *text, const mv_stage *stage) {
    const mv_archive_extension *archive = mv_search_archive(stage->search);
    const mv_experiment *experiment = stage->rules->experiment;
    void *optimizer = stage->search->optimizer->self;
    for (size_t i = 0, count = archive->count(optimizer); i < count; i++) {
        mv_archive_entry entry = {0};
        archive->entry(optimizer, i, &entry);
        entry.value *= experiment->direction;
        g_string_append_printf(text, "0x%016" PRIx64, entry.key);
        end_row(text, &entry, experiment->layout.control_count);
    }
}

GString *mv_study_atlas(const mv_study *study) {
    const bool labellings = study->stages->task->labelling_gap > 0;
    if (!labellings && (study->count > 1 || !mv_search_archive(study->stages->search))) {
        return NULL;
    }
    GString *text = g_string_new(labellings ? "labelling,solved,gap" : "behaviour,fitness");
    mv_append_control_names(study->rules, text);
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < study->count; i++) {
        (labellings ? append_labellings : append_behaviours)(text, &study->stages[i]);
    }
    return text;
}
