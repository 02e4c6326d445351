/* The part of NI-DAQmx's C interface that is used, loaded at run time. */
#ifndef MV_NIDAQMX_LIBRARY_H
#define MV_NIDAQMX_LIBRARY_H

#include <matevo/status.h>

enum {
    NI_VOLTS = 10348,
    NI_RISING = 10280,
    NI_FINITE_SAMPLES = 10178,
    NI_DEFAULT_TERMINAL = -1,
    NI_RSE = 10083,
    NI_NRSE = 10078,
    NI_DIFFERENTIAL = 10106,
    NI_BY_SCAN = 1,
    NI_RESERVE = 4,
    NI_SECONDS = 10364,
    NI_UNSUPPORTED = -200197,
    NI_UNSUPPORTED_IN_TASK = -200452
};

typedef struct ni_task ni_task;
typedef unsigned long long ni_count;

/* Each has NI's name less "DAQmx", and returns 0, a negative error or a positive warning. */
typedef struct ni_library {
    int32_t (*CreateTask)(const char *name, ni_task **task);
    int32_t (*StartTask)(ni_task *task);
    int32_t (*StopTask)(ni_task *task);
    int32_t (*ClearTask)(ni_task *task);
    int32_t (*TaskControl)(ni_task *task, int32_t action);
    int32_t (*CreateAOVoltageChan)(ni_task *task, const char *channel, const char *name, double min,
                                   double max, int32_t units, const char *scale);
    int32_t (*CreateAIVoltageChan)(ni_task *task, const char *channel, const char *name,
                                   int32_t terminal, double min, double max, int32_t units,
                                   const char *scale);
    int32_t (*CfgSampClkTiming)(ni_task *task, const char *source, double rate, int32_t edge,
                                int32_t mode, ni_count samples);
    int32_t (*CfgDigEdgeStartTrig)(ni_task *task, const char *source, int32_t edge);
    int32_t (*WriteAnalogF64)(ni_task *task, int32_t samples, uint32_t autostart, double timeout,
                              uint32_t layout, const double *volts, int32_t *written,
                              uint32_t *reserved);
    int32_t (*ReadAnalogF64)(ni_task *task, int32_t samples, double timeout, uint32_t layout,
                             double *volts, uint32_t capacity, int32_t *read, uint32_t *reserved);
    int32_t (*WaitUntilTaskDone)(ni_task *task, double seconds);
    int32_t (*GetSampClkRate)(ni_task *task, double *rate);
    int32_t (*GetAIFilterDelayUnits)(ni_task *task, const char *channel, int32_t *units);
    int32_t (*GetAIFilterDelay)(ni_task *task, const char *channel, double *delay);
    int32_t (*GetStartTrigTerm)(ni_task *task, char *terminal, uint32_t size);
    int32_t (*GetWriteTotalSampPerChanGenerated)(ni_task *task, ni_count *samples);
    int32_t (*GetDevIsSimulated)(const char *device, uint32_t *simulated);
    int32_t (*GetExtendedErrorInfo)(char *text, uint32_t size);
} ni_library;

/* With `path` NULL, loads the system's. It stays loaded: the driver has threads of its own. */
mv_status ni_library_load(const char *path, ni_library *ni, mv_error *error);

/* Turns the result of a call into a status, with NI's own explanation. */
mv_status ni_check(const ni_library *ni, int32_t result, const char *call, mv_error *error);

#define NI_CALL(ni, error, function, ...)                                                          \
    ni_check((ni), (ni)->function(__VA_ARGS__), #function, (error))

#endif
