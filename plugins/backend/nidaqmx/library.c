#include "library.h"

#include <dlfcn.h>
#include <glib.h>

enum { UNKNOWN_DEVICE = -200220, UNKNOWN_CHANNEL = -200170, INVALID_SETTING = -200077 };

#define SYMBOL(name)                                                                               \
    { "DAQmx" #name, offsetof(ni_library, name) }

static const struct {
    const char *name;
    size_t offset;
} symbols[] = {SYMBOL(CreateTask),
               SYMBOL(StartTask),
               SYMBOL(StopTask),
               SYMBOL(ClearTask),
               SYMBOL(TaskControl),
               SYMBOL(CreateAOVoltageChan),
               SYMBOL(CreateAIVoltageChan),
               SYMBOL(CfgSampClkTiming),
               SYMBOL(CfgDigEdgeStartTrig),
               SYMBOL(WriteAnalogF64),
               SYMBOL(ReadAnalogF64),
               SYMBOL(WaitUntilTaskDone),
               SYMBOL(GetSampClkRate),
               SYMBOL(GetAIFilterDelayUnits),
               SYMBOL(GetAIFilterDelay),
               SYMBOL(GetStartTrigTerm),
               SYMBOL(GetWriteTotalSampPerChanGenerated),
               SYMBOL(GetDevIsSimulated),
               SYMBOL(GetExtendedErrorInfo)};

mv_status ni_library_load(const char *path, ni_library *ni, mv_error *error) {
    path = path ? path : "libnidaqmx.so.1";
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return mv_fail(error, MV_BAD_INPUT,
                       "cannot load NI-DAQmx (%s); install NI's driver, or name its library in "
                       "backend.library",
                       dlerror());
    }
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function) {
            return mv_fail(error, MV_BAD_INPUT, "%s has no %s", path, symbols[i].name);
        }
        memcpy((char *)ni + symbols[i].offset, &function, sizeof function);
    }
    return MV_OK;
}

mv_status ni_check(const ni_library *ni, int32_t result, const char *call, mv_error *error) {
    if (result >= 0) {
        return MV_OK;
    }
    char text[1024] = "";
    ni->GetExtendedErrorInfo(text, sizeof text - 1);
    const bool lasting =
        result == UNKNOWN_DEVICE || result == UNKNOWN_CHANNEL || result == INVALID_SETTING;
    return mv_fail(error, lasting ? MV_BAD_INPUT : MV_FAILED, "DAQmx%s failed with %d: %s", call,
                   (int)result, g_strstrip(g_strdelimit(text, "\r\n", ' ')));
}
