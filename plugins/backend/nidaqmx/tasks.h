/* The output task and the input task of one burst of samples. They are made afresh for each, since
 * a task keeps the buffer size of its first write. */
#ifndef MV_NIDAQMX_TASKS_H
#define MV_NIDAQMX_TASKS_H

#include "library.h"
#include "wiring.h"
#include <matevo/model.h>

#define NI_SPIKE_VOLTS 1.0

typedef struct ni_bench {
    const mv_value *options;
    ni_wiring wiring;
    ni_library ni;
    mv_range spans[MV_MAX_ELECTRODES]; /* what each output must be able to reach */
    double period;                     /* of the output's clock, as coerced */
    size_t oversampling;               /* input samples for each output sample */
    /* Input samples by which each read-out's filter delays it; the spike's wire comes last. */
    size_t delays[MV_MAX_READOUTS + 1], longest_delay;
} ni_bench;

typedef struct ni_tasks {
    const ni_library *ni;
    ni_task *output, *input; /* `input` is NULL if nothing is read */
    bool spike;              /* each task has the spike's wire as its last channel */
} ni_tasks;

/* With `input_samples` 0 there is no input task. Clear `tasks` after a failure too. */
mv_status ni_tasks_make(const ni_bench *bench, size_t output_samples, size_t input_samples,
                        ni_tasks *tasks, mv_error *error);
/* The outputs go on holding their last sample. */
void ni_tasks_clear(ni_tasks *tasks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ni_tasks, ni_tasks_clear)

#endif
