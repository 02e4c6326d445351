/* The parts of brains-py's configs. Each function accepts NULL for a part that is absent. */
#ifndef MV_IMPORT_SECTIONS_H
#define MV_IMPORT_SECTIONS_H

#include "core/tools/import/conversion.h"

void mv_import_processor(mv_conversion *conversion, const mv_value *processor);
/* After the model, if there is one: the activation that `map` or its model_structure gives. */
void mv_import_activation(mv_conversion *conversion, const mv_value *map);

/* `instruments` is the driver's instruments_setup. Returns the samples a second, or 0. */
double mv_import_driver(mv_conversion *conversion, const mv_value *driver,
                        const mv_value *instruments);
/* Sets the guard's limits to those of a ramp of `samples` across the widest range, or from 0 to the
 * farthest voltage. `entry` is the old key that gave its length. */
void mv_import_ramp(mv_conversion *conversion, const mv_value *entry, double samples, double rate,
                    bool from_zero);

void mv_import_boolean(mv_conversion *conversion, const mv_value *experiment);
void mv_import_ring(mv_conversion *conversion, const mv_value *experiment);
/* After the task, if there is one. `data` is that section of a ring experiment. */
void mv_import_algorithm(mv_conversion *conversion, const mv_value *algorithm,
                         const mv_value *data);

void mv_import_sampling(mv_conversion *conversion, const mv_value *sampling);
void mv_import_training(mv_conversion *conversion, const mv_value *training);

/* brains-py takes a path from the working directory, and matevo from the config's folder. */
const mv_value *mv_import_path(mv_conversion *conversion, const mv_value *path);

#endif
