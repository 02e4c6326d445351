#include "knowledge.h"

void knowledge_learn(atlas_knowledge *knowledge, const double *position, const double *outputs,
                     size_t readings) {
    outputs_to_sample(knowledge->problem, outputs, knowledge->sample);
    samples_add(&knowledge->samples, position, knowledge->sample, readings);
}

mv_status knowledge_record(atlas_knowledge *knowledge, const double *position,
                           const double *outputs, size_t readings, double proof,
                           near_labellings *near, mv_error *error) {
    const mv_problem *problem = knowledge->problem;
    knowledge_learn(knowledge, position, outputs, readings);
    MV_TRY(labellings_near(problem, knowledge->hasher, outputs, near, error));
    for (size_t i = 0; i < near->count; i++) {
        const double gap = labelling_gap(problem, near->keys[i], outputs);
        atlas_entry *entry =
            archive_offer(knowledge->archive, near->keys[i], position, gap, gap >= proof);
        if (archive_is_solved(knowledge->archive, entry)) {
            continue;
        }
        const double shortfall = labelling_shortfall(problem, entry->key, knowledge->sample);
        if (shortfall < entry->shortfall) {
            entry->shortfall = shortfall;
            memcpy(entry->closest, position, problem->control_count * sizeof *position);
        }
    }
    return MV_OK;
}
