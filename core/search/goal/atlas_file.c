/* atlas.csv: a row for each labelling, or for each behaviour that an archive holds. */
#include "common/formats/table.h"
#include "core/search/goal/shared.h"
#include <inttypes.h>

/* One entry for each labelling, the constant ones too; `controls` is NULL where none was found.
 * The controls of an archive's entries follow the entries. */
static mv_archive_entry *collect_labellings(const mv_stage *stage) {
    const uint64_t count = mv_stage_labellings(stage) + 2;
    const mv_archive_extension *archive = mv_search_archive(stage->search);
    void *optimizer = stage->search->optimizer->self;
    const size_t held = archive ? archive->count(optimizer) : 0,
                 controls = stage->task->layout.control_count;
    mv_archive_entry *entries =
        g_malloc0(count * sizeof *entries + held * controls * sizeof(double));
    for (size_t i = 0; i < held; i++) {
        mv_archive_entry entry =
            mv_search_entry(stage->search, i, (double *)(entries + count) + i * controls);
        if (entry.key < count) {
            entry.solved &= !mv_search_needs_verdicts(stage->search);
            entries[entry.key] = entry;
        }
    }
    for (uint64_t labelling = 1; labelling <= stage->answers->len; labelling++) {
        const mv_labelled *answer = mv_stage_answer(stage, labelling);
        if (answer->solved || !archive) {
            entries[labelling] = (mv_archive_entry){labelling, answer->solved, answer->gap,
                                                    answer->found ? answer->controls : NULL};
        }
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
        end_row(text, &entries[labelling], stage->task->layout.control_count);
    }
}

static void append_behaviours(GString *text, const mv_stage *stage) {
    const mv_archive_extension *archive = mv_search_archive(stage->search);
    const mv_experiment *experiment = stage->rules->experiment;
    void *optimizer = stage->search->optimizer->self;
    for (size_t i = 0, count = archive->count(optimizer); i < count; i++) {
        double controls[MV_MAX_ELECTRODES];
        mv_archive_entry entry = mv_search_entry(stage->search, i, controls);
        entry.value *= experiment->direction;
        g_string_append_printf(text, "0x%016" PRIx64, entry.key);
        end_row(text, &entry, stage->task->layout.control_count);
    }
}

static GString *atlas_text(const mv_study *study, const char *header,
                           void (*append)(GString *, const mv_stage *)) {
    GString *text = g_string_new(header);
    mv_append_control_names(study->rules, text);
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < study->count; i++) {
        append(text, &study->stages[i]);
    }
    return text;
}

GString *mv_labellings_text(const mv_study *study) {
    return atlas_text(study, "labelling,solved,gap", append_labellings);
}

GString *mv_behaviours_text(const mv_study *study) {
    return mv_search_archive(study->stages->search)
               ? atlas_text(study, "behaviour,fitness", append_behaviours)
               : NULL;
}

typedef struct reading {
    const mv_experiment *experiment;
    const char *folder;
    GArray *findings;
} reading;

static mv_status read_labelling(void *context, const mv_table *row, mv_error *error) {
    enum { LABELLING, SOLVED, GAP, CONTROLS };
    const reading *self = context;
    const mv_experiment *experiment = self->experiment;
    const char *labelling = row->texts[LABELLING];
    const size_t points = strlen(labelling), controls = experiment->task->layout.control_count;
    mv_finding finding = {0};
    while (finding.stage < experiment->stages &&
           experiment->tasks[finding.stage]->train.count != points) {
        finding.stage++;
    }
    if (finding.stage == experiment->stages || row->columns != CONTROLS + controls) {
        return mv_fail_findings(self->folder, "labellings", error);
    }
    if (row->cells[SOLVED] == 1) {
        finding.name = g_strdup(labelling);
        finding.targets = mv_labelling_targets(g_ascii_strtoull(labelling, NULL, 2), points,
                                               g_new(double, points));
        mv_solution_init(&finding.solution, controls, 0);
        finding.solution.found = true;
        finding.solution.quality = (mv_quality){NAN, row->cells[GAP], {NAN, false, 1}};
        memcpy(finding.solution.controls, row->cells + CONTROLS, controls * sizeof(double));
        g_array_append_val(self->findings, finding);
    }
    return MV_OK;
}

mv_status mv_labellings_read(const mv_experiment *experiment, const char *folder,
                             G_GNUC_UNUSED const json_t *result, GArray *findings,
                             mv_error *error) {
    g_autofree char *path = g_build_filename(folder, "atlas.csv", NULL);
    return mv_table_scan_log(path, NULL, read_labelling, &(reading){experiment, folder, findings},
                             error);
}
