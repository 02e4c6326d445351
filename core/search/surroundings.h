/* What a simulation can tell of a solution beyond its own points. None of it counts as measured. */
#ifndef MV_SEARCH_SURROUNDINGS_H
#define MV_SEARCH_SURROUNDINGS_H

#include "core/runtime/folder/folder.h"
#include "core/search/solution.h"

/* Sets `tolerance` in the result, and writes decision-map.json, as far as they apply. The
 * result holds the job's `measurements`, which with its time tell how slow the model is. */
mv_status mv_surroundings_publish(mv_experiment *experiment, const mv_task *task,
                                  const mv_solution *solution, mv_folder *folder, json_t *result,
                                  mv_error *error);

/* decision_map.c. Writes the outputs of `reader` over the plane of a task's two inputs, `side` by
 * `side`, and some of its points. `axes` names the inputs, and `ranges` is what -1 and 1 are on
 * them. */
mv_status mv_decision_map_write(mv_reader *reader, const mv_task *task, size_t side, json_t *axes,
                                const mv_range ranges[2], mv_folder *folder, mv_error *error);

#define MV_DECISION_MAP_SIDE 27

#endif
