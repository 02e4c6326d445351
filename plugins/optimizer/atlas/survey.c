#include "survey.h"

void survey_learn(atlas_survey *survey, const double *position, const double *outputs,
                  size_t readings) {
    outputs_to_sample(survey->problem, outputs, survey->sample);
    samples_add(&survey->samples, position, survey->sample, readings);
}

mv_status survey_record(atlas_survey *survey, const double *position, const double *outputs,
                        size_t readings, double proof, near_labellings *near, mv_error *error) {
    const mv_problem *problem = survey->problem;
    survey_learn(survey, position, outputs, readings);
    MV_TRY(labellings_near(problem, survey->hasher, outputs, near, error));
    for (size_t i = 0; i < near->count; i++) {
        const double gap = labelling_gap(problem, near->keys[i], outputs);
        atlas_entry *entry =
            archive_offer(survey->archive, near->keys[i], position, gap, gap >= proof);
        if (archive_is_solved(survey->archive, entry)) {
            continue;
        }
        const double shortfall = labelling_shortfall(problem, entry->key, survey->sample);
        if (shortfall < entry->shortfall) {
            entry->shortfall = shortfall;
            memcpy(entry->closest, position, problem->control_count * sizeof *position);
        }
    }
    return MV_OK;
}
