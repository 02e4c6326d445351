/* A cheap model with many local optima, which can be told to go wrong on one rank. */
#include <matevo/model.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ELECTRODES = 6 };

typedef struct ripples {
    const mv_value *options;
    const char *fault; /* NULL on the ranks that are spared */
    atomic_size_t rows;
} ripples;

static const mv_option options[] = {
    {"readouts", MV_OPTION_INT, "How many currents it gives.", .fallback = "1"},
    {"noise_std", MV_OPTION_REAL, "For the core to add.", .fallback = "0"},
    {"terrace", MV_OPTION_REAL, "Currents are multiples of this, unless it is 0.", .fallback = "0"},
    {"file", MV_OPTION_FILE, "Only counts towards the experiment's identity."},
    {"fault", MV_OPTION_CHOICE, "What goes wrong.", .choices = "fail|kill|terminate",
     .resumable = true},
    {"rank", MV_OPTION_INT, "Where it goes wrong.", .resumable = true},
    {"after", MV_OPTION_INT, "After how many rows on that rank.", .resumable = true},
    {0}};

static mv_status create(const mv_setup *setup, void **made, mv_error *error) {
    ripples *self = *made = calloc(1, sizeof *self);
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    self->options = setup->options;
    if (strtol(rank ? rank : "0", NULL, 10) == mv_get_int(setup->options, "rank")) {
        self->fault = mv_get_text(setup->options, "fault");
    }
    return MV_OK;
}

static void describe(void *made, mv_device_info *info) {
    static const mv_range ranges[ELECTRODES] = {{-1.2, 0.6}, {-1, 1}, {-1, 1},
                                                {-0.7, 0.3}, {-1, 1}, {0, 1}};
    const ripples *self = made;
    info->electrodes = ELECTRODES;
    info->readouts = mv_get_size(self->options, "readouts");
    info->ranges = ranges;
    info->noise_std = mv_get_real(self->options, "noise_std");
}

static mv_status go_wrong(const char *fault, mv_error *error) {
    if (strcmp(fault, "fail") == 0) {
        return mv_fail(error, MV_FAILED, "the ripples broke");
    }
    raise(strcmp(fault, "kill") == 0 ? SIGKILL : SIGTERM);
    return MV_OK;
}

static mv_status evaluate(void *made, const mv_batch *batch, size_t first, size_t count,
                          void *workspace, double *currents, mv_error *error) {
    ripples *self = made;
    if (self->fault &&
        atomic_fetch_add(&self->rows, count) + count > mv_get_size(self->options, "after")) {
        MV_TRY(go_wrong(self->fault, error));
    }
    const size_t readouts = mv_get_size(self->options, "readouts");
    const double terrace = mv_get_real(self->options, "terrace");
    for (size_t row = first; row < first + count; row++) {
        double v[ELECTRODES] = {0};
        mv_batch_row(batch, row, v);
        for (size_t i = 0; i < readouts; i++) {
            const double current = sin(5 * v[0] + 2 * v[1] * v[2] + (double)i) +
                                   cos(7 * v[3] + v[1] + 3 * v[5]) * sin(4 * v[4] - v[2]);
            *currents++ = terrace > 0 ? terrace * round(current / terrace) : current;
        }
    }
    return MV_OK;
}

static const mv_model_ops ops = {.size = sizeof ops, .describe = describe, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_MODEL, .name = "ripples", .help = "A test's model", .options = options,
          .create = create, .destroy = free, .ops = &ops);
