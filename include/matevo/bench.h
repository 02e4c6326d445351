/* Work around a lab bench: rehearsing on a virtual instrument, and checking a result on another
 * backend. Summaries go to the runtime's observer. */
#ifndef MATEVO_BENCH_H
#define MATEVO_BENCH_H

#include <matevo/config.h>

MV_BEGIN_DECLS

/* Serves the config's model as a SCPI instrument on 127.0.0.1 until a stop is requested, and then
 * returns MV_STOPPED. Its first summary gives the port. It logs to instrument.csv in the folder
 * `out`; NULL picks a new folder under ./runs. */
MV_API mv_status mv_instrument_serve(mv_runtime *runtime, const mv_config *config, const char *out,
                                     mv_error *error);

/* Measures the result in the folder `source` with the model, backend and device of `on`, and writes
 * the comparison to `out`, which is as for mv_job_start. A gate that fails to hold is still MV_OK.
 */
MV_API mv_status mv_job_validate(mv_runtime *runtime, const char *source, const mv_config *on,
                                 const char *out, mv_error *error);

/* Applies the solution of the run in `folder` to the rows of the file `data`: a table, .npy, .npz,
 * or IDX images. With `on`, its model, backend and device stand in for the run's. Gives CSV with a
 * column `predicted`; release it with mv_text_free. */
MV_API mv_status mv_predict(mv_runtime *runtime, const char *folder, const char *data,
                            const mv_config *on, char **csv, mv_error *error);

MV_END_DECLS

#endif
