/* A device: a config's model and backend, or its instruments behind the guard. */
#ifndef MATEVO_DEVICE_H
#define MATEVO_DEVICE_H

#include <matevo/config.h>
#include <matevo/model.h>

MV_BEGIN_DECLS

typedef struct mv_device mv_device;

/* Touches no instrument: hardware is connected by the first measurement. `config` must outlive it.
 * On a cluster's worker this serves rank 0 and then returns MV_SERVED. */
MV_API mv_status mv_device_open(mv_runtime *runtime, const mv_config *config, mv_device **device,
                                mv_error *error);

/* With the config's ranges and clipping in place of the model's. */
MV_API const mv_device_info *mv_device_describe(const mv_device *device);

MV_API bool mv_device_is_hardware(const mv_device *device);

/* `volts` is rows x electrodes; writes rows x readouts currents in nA, with noise and clipping. */
MV_API mv_status mv_device_measure(mv_device *device, size_t rows, const double *volts,
                                   double *currents, mv_error *error);

/* The same for a model with a gradient, which also writes each current's derivative by each
 * voltage: rows x readouts x electrodes slopes, in nA/V. They are 0 where the current is clipped.
 */
MV_API mv_status mv_device_differentiate(mv_device *device, size_t rows, const double *volts,
                                         double *currents, float *slopes, mv_error *error);

/* Call it before measuring these rows. On hardware whose config gives no `device.settling`, the
 * first call that has anything to compare finds that time as a job's bench check does: from up to
 * 80 readings at some of the rows, and on the way to them. Otherwise it does nothing. */
MV_API mv_status mv_device_find_settling(mv_device *device, size_t rows, const double *volts,
                                         mv_error *error);

/* Parks and disconnects hardware, and says if that failed. Does nothing in simulation. */
MV_API mv_status mv_device_park(mv_device *device, mv_error *error);

/* Parks too, but can only warn of a failure. Accepts NULL. */
MV_API void mv_device_free(mv_device *device);

MV_END_DECLS

#endif
