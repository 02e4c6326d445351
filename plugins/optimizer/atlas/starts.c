#include "starts.h"

#include "steps.h"

enum { SAMPLES_COMPARED = 32 };

static double remoteness(const atlas_entry *entry) {
    return entry->shortfall * (double)(1 + entry->attempts);
}

atlas_entry *start_pick_target(const atlas_knowledge *knowledge) {
    const atlas_archive *archive = knowledge->archive;
    const size_t unsolved = archive->entries->len - archive->solved;
    if (unsolved == 0) {
        return NULL;
    }
    atlas_entry *first =
        archive_at(archive, archive->solved + mv_random_below(knowledge->random, unsolved));
    atlas_entry *second =
        archive_at(archive, archive->solved + mv_random_below(knowledge->random, unsolved));
    return remoteness(first) <= remoteness(second) ? first : second;
}

/* The best of a few samples is usually in another basin than the best of all. */
static void start_from_sample(const atlas_knowledge *knowledge, uint64_t labelling,
                              double *position) {
    mv_keyed best = {INFINITY, 0};
    for (size_t i = 0; i < SAMPLES_COMPARED; i++) {
        const size_t index = mv_random_below(knowledge->random, samples_count(&knowledge->samples));
        const double shortfall = labelling_shortfall(knowledge->problem, labelling,
                                                     samples_outputs(&knowledge->samples, index));
        best = shortfall < best.key ? (mv_keyed){shortfall, index} : best;
    }
    samples_position(&knowledge->samples, best.index, position);
}

void start_for_target(const atlas_knowledge *knowledge, const atlas_entry *target,
                      double *position) {
    const mv_problem *problem = knowledge->problem;
    const size_t bytes = problem->control_count * sizeof *position;
    const uint64_t flip =
        labelling_bit(problem, mv_random_below(knowledge->random, problem->points));
    const atlas_entry *neighbour = archive_find(knowledge->archive, target->key ^ flip);
    const double choice = mv_random_uniform(knowledge->random);
    if (choice < 0.1) {
        start_from_sample(knowledge, target->key, position);
    } else if (choice < 0.9 && neighbour && archive_is_solved(knowledge->archive, neighbour)) {
        memcpy(position, neighbour->best, bytes);
    } else {
        memcpy(position, target->closest, bytes);
    }
}

void start_wandering(const atlas_knowledge *knowledge, double *position) {
    const size_t solved = knowledge->archive->solved, controls = knowledge->problem->control_count;
    if (solved == 0 || mv_random_uniform(knowledge->random) < 0.3) {
        step_anywhere(knowledge->random, controls, position);
        return;
    }
    const size_t first = mv_random_below(knowledge->random, solved);
    const size_t second = mv_random_below(knowledge->random, solved);
    const atlas_entry *later = archive_at(knowledge->archive, MAX(first, second));
    step_from(knowledge->random, controls, later->best, 0.02, 0.3, position);
}
