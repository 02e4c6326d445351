/* MAP-Elites: the hasher sorts outputs into cells, each cell keeps its best genome, and new genomes
 * are steps from those. */
#include "outputs.h"
#include "steps.h"
#include "strategy.h"
#include <matevo/hasher.h>

enum { POPULATION = 26, FIRST_SAMPLES = 64, MAX_CELLS = 100000, EVIDENCE = 1000 };

typedef struct behaviour_search {
    atlas_context *context;
    size_t population;
    uint64_t recorded;
    atlas_entry *best;
    double *centered;
} behaviour_search;

static mv_status name_behaviour(const behaviour_search *search, uint64_t *key, mv_error *error) {
    const mv_rows rows = {.size = sizeof rows,
                          .element = MV_FLOAT64,
                          .count = 1,
                          .length = outputs_width(search->context->problem),
                          .data = search->centered};
    return mv_hash(search->context->hasher, &rows, key, error);
}

static mv_status create(atlas_context *context, void **self, size_t *largest_batch,
                        mv_error *error) {
    const size_t population = mv_get_size(context->options, "population");
    behaviour_search *search = *self = g_new0(behaviour_search, 1);
    search->context = context;
    search->population = *largest_batch = population ? population : POPULATION;
    search->centered = g_new0(double, outputs_width(context->problem));
    /* A hasher whose options do not fit the outputs says so now, before anything is measured. */
    uint64_t key;
    return name_behaviour(search, &key, error);
}

static void destroy(void *self) {
    behaviour_search *search = self;
    g_free(search->centered);
    g_free(search);
}

static const atlas_entry *best_of(atlas_context *context, size_t rivals) {
    const atlas_entry *best = NULL;
    for (size_t i = 0; i < rivals; i++) {
        const atlas_entry *rival = archive_at(
            &context->archive, mv_random_below(&context->random, context->archive.entries->len));
        best = !best || rival->value > best->value ? rival : best;
    }
    return best;
}

/* Half of the steps look for new cells, and half for a better score. */
static void breed(behaviour_search *search, double *position) {
    atlas_context *context = search->context;
    const size_t controls = context->problem->control_count;
    const double choice = mv_random_uniform(&context->random);
    if (search->recorded < FIRST_SAMPLES || choice < 0.05) {
        step_anywhere(&context->random, controls, position);
    } else if (choice < 0.5) {
        step_from(&context->random, controls, best_of(context, 1)->best, 0.03, 0.5, position);
    } else if (choice < 0.7) {
        step_from(&context->random, controls, best_of(context, 8)->best, 0.02, 0.3, position);
    } else {
        step_from(&context->random, controls, search->best->best, 0.005, 0.2, position);
    }
}

static mv_status ask(void *self, double *positions, mv_ask *request, mv_error *error) {
    (void)error;
    behaviour_search *search = self;
    for (size_t i = 0; i < search->population; i++) {
        breed(search, positions + i * search->context->problem->control_count);
    }
    request->genomes = search->population;
    return MV_OK;
}

static mv_status record(behaviour_search *search, const double *position, const double *outputs,
                        double score, mv_error *error) {
    atlas_archive *archive = &search->context->archive;
    uint64_t key;
    outputs_center(search->context->problem, outputs, search->centered);
    MV_TRY(name_behaviour(search, &key, error));
    const bool is_best = !search->best || score > search->best->value;
    if (is_best || archive->entries->len < MAX_CELLS || archive_find(archive, key)) {
        atlas_entry *entry = archive_offer(archive, key, position, score, true);
        search->best = is_best ? entry : search->best;
    }
    if (++search->recorded == EVIDENCE && archive->entries->len > EVIDENCE * 9 / 10) {
        mv_log(search->context->host, MV_WARNING,
               "atlas finds a new behaviour in almost every genome; for a coarser map, set "
               "optimizer.hasher to projection, with fewer components or a larger resolution");
    }
    return MV_OK;
}

static mv_status tell(void *self, const double *positions, const mv_tell *results,
                      mv_error *error) {
    behaviour_search *search = self;
    const mv_problem *problem = search->context->problem;
    for (size_t i = 0; i < results->genomes; i++) {
        if (results->usable[i]) {
            MV_TRY(record(search, positions + i * problem->control_count,
                          results->outputs + i * outputs_width(problem), results->scores[i],
                          error));
        }
    }
    return MV_OK;
}

static void transfer(void *self, mv_state *state) {
    behaviour_search *search = self;
    MV_STATE_FIELD(state, search->recorded);
    if (search->recorded > 0) {
        archive_transfer_pointer(&search->context->archive, state, &search->best);
    }
}

const atlas_strategy atlas_behaviours = {create, destroy, ask, tell, transfer};
