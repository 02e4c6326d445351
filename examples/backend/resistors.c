/* A hardware backend. Its "instruments" are a few lines of arithmetic: put your driver's calls
 * where the comments say. The core's guard checks the limits, makes the ramps, keeps time and
 * parks. */
#include <matevo/hardware.h>
#include <stdlib.h>

enum { ELECTRODES = 4 };

static const mv_option options[] = {
    {.name = "port", .type = MV_OPTION_TEXT, .fallback = "demo", .help = "Names the instruments"},
    {0}};

typedef struct bench {
    const char *names[2];
    double volts[ELECTRODES];
} bench;

/* Only notes the options: `matevo check` creates backends too, and must touch no instrument. */
static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    bench *lab = *self = calloc(1, sizeof *lab);
    if (!lab) {
        return mv_fail_memory(error);
    }
    lab->names[0] = mv_get_text(setup->options, "port");
    return MV_OK;
}

static void describe(void *self, mv_device_info *info) {
    (void)self;
    info->electrodes = ELECTRODES;
    info->readouts = 1;
}

/* No two runs can hold the same name at once. */
static mv_status identify(void *self, const char *const **names, mv_error *error) {
    (void)error;
    *names = ((const bench *)self)->names;
    return MV_OK;
}

/* Ask the sources what they hold, so that the first ramp starts there. Open and close them in the
 * slots `connect` and `disconnect`, and never reset them. */
static mv_status read_back(void *self, double *volts, mv_error *error) {
    (void)error;
    const bench *lab = self;
    memcpy(volts, lab->volts, sizeof lab->volts);
    return MV_OK;
}

/* Every electrode reaches the meter through 100 megohms. */
static double nanoamperes(const bench *lab) {
    double total = 0;
    for (size_t electrode = 0; electrode < ELECTRODES; electrode++) {
        total += 10 * lab->volts[electrode];
    }
    return total;
}

/* Give every call of the driver a time limit. After MV_FAILED the guard tries again. */
static mv_status play(void *self, mv_samples *samples, mv_error *error) {
    (void)error;
    bench *lab = self;
    double *reading = samples->readings;
    for (size_t i = 0; i < samples->count; i++) {
        memcpy(lab->volts, samples->volts + i * ELECTRODES,
               sizeof lab->volts); /* set the sources */
        if (samples->read[i]) {
            *reading++ = nanoamperes(lab); /* read the meter */
        }
    }
    return MV_OK;
}

static const mv_backend_ops ops = {.size = sizeof ops, .describe = describe};
static const mv_hardware_extension hardware = {
    .identify = identify, .read_back = read_back, .play = play};
static const mv_extension extensions[] = {{MV_HARDWARE_EXTENSION, &hardware}, {0}};

MV_PLUGIN(.kind = MV_BACKEND, .name = "resistors", .help = "Pretends to be resistors on a bench",
          .options = options, .create = create, .destroy = free, .ops = &ops,
          .extensions = extensions);
