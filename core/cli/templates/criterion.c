/* A matevo criterion: the gap between the two classes, as a share of the outputs' spread. */
#include <matevo/criterion.h>

static const mv_option options[] = {
    {.name = "worth", .type = MV_OPTION_REAL, .fallback = "0.01", .help = "Bonus per nA of gap"},
    {0}};

/* Writes one score a genome. `self` holds the options, checked and with defaults filled in. */
static mv_status score(void *self, const mv_score_batch *batch, double *scores, mv_error *error) {
    (void)error; /* to give up: return mv_fail(error, MV_FAILED, "why"); */
    for (size_t genome = 0; genome < batch->genomes; genome++) {
        double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}; /* nA, by class */
        for (size_t point = 0; point < batch->points; point++) {
            const bool label = batch->targets[point] == 1;
            low[label] = fmin(low[label], batch->outputs[genome * batch->points + point]);
            high[label] = fmax(high[label], batch->outputs[genome * batch->points + point]);
        }
        const double gap = low[1] - high[0], spread = fmax(high[0], high[1]) - fmin(low[0], low[1]);
        scores[genome] = gap / spread + mv_get_real(self, "worth") * fmax(gap, 0);
    }
    return MV_OK;
}

static const mv_criterion_ops ops = {.size = sizeof ops,
                                     .direction = MV_HIGHER_IS_BETTER,
                                     .targets = MV_TWO_CLASSES,
                                     .score = score};
MV_PLUGIN(.kind = MV_CRITERION, .name = "@NAME@", .help = "Relative gap", .options = options,
          .ops = &ops);
