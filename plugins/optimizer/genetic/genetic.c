/* The genetic algorithm of brains-py. */
#include "operators.h"
#include <matevo/hasher.h>
#include <matevo/state.h>
#include <stdlib.h>

typedef struct genetic {
    const mv_problem *problem;
    size_t elites, children, pool_size;
    double alpha, beta;
    uint64_t generation, generations;
    mv_random random;
    double *pool, *next_pool; /* pool_size x control_count */
    mv_keyed *ranking;
    size_t *parents;
    uint64_t *keys;
    size_t *slots; /* an open-addressed set of genomes, each as its index + 1 */
    size_t slot_count;
} genetic;

static const mv_option options[] = {
    {"partition", MV_OPTION_INT,
     "[elites, children]: the best genomes that pass on unchanged, and the new ones bred",
     .fallback = "[4, 22]", .max = MV_MAX_GENOMES, .list_depth = 1},
    {"alpha", MV_OPTION_REAL,
     "how far a child may lie beyond its better parent, as a share of the parents' distance",
     .fallback = "0.6", .max = 100},
    {"beta", MV_OPTION_REAL, "the same, beyond its worse parent", .fallback = "0.4", .max = 100},
    {"generations", MV_OPTION_INT, "generations over which the mutation rate falls", .min = 1,
     .max = INFINITY, .fallback_key = "loop.max_iterations"},
    {0},
};

static mv_status read_partition(genetic *search, const mv_value *partition, mv_error *error) {
    if (partition->count != 2) {
        return mv_fail_at(error, partition,
                          "partition must be two counts, [elites, children], but has %zu",
                          partition->count);
    }
    search->elites = (size_t)partition->items[0]->integer;
    search->children = (size_t)partition->items[1]->integer;
    search->pool_size = search->elites + search->children;
    if (search->children == 0) {
        return mv_fail_at(error, partition, "partition has no children, so nothing would evolve");
    }
    if (search->pool_size < 2) {
        return mv_fail_at(
            error, partition,
            "partition must hold at least two genomes, since a child has two parents");
    }
    return MV_OK;
}

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    genetic *search = *self = calloc(1, sizeof *search);
    if (!search) {
        return mv_fail_memory(error);
    }
    MV_TRY(read_partition(search, mv_get(setup->options, "partition"), error));
    search->problem = setup->problem;
    search->alpha = mv_get_real(setup->options, "alpha");
    search->beta = mv_get_real(setup->options, "beta");
    search->generations = mv_get_size(setup->options, "generations");
    search->random = mv_random_stream(setup->host, setup->seed, "genetic");
    const size_t genes = search->pool_size * search->problem->control_count;
    search->slot_count = 4 * search->pool_size + 1;
    search->pool = calloc(genes, sizeof *search->pool);
    search->next_pool = calloc(genes, sizeof *search->next_pool);
    search->ranking = calloc(search->pool_size, sizeof *search->ranking);
    search->parents = calloc(2 * search->children, sizeof *search->parents);
    search->keys = calloc(search->pool_size, sizeof *search->keys);
    search->slots = calloc(search->slot_count, sizeof *search->slots);
    if (!search->pool || !search->next_pool || !search->ranking || !search->parents ||
        !search->keys || !search->slots) {
        return mv_fail_memory(error);
    }
    mv_genomes_draw(search->problem, &search->random, search->pool_size, search->pool);
    if (mv_problem_start(search->problem)) {
        mv_genomes_near_start(search->problem, &search->random, search->pool_size, search->pool);
        mv_genomes_place(search->problem, search->pool, search->pool_size, search->pool);
        memcpy(search->pool, search->problem->start,
               search->problem->control_count * sizeof *search->pool);
    }
    return MV_OK;
}

static void destroy(void *self) {
    genetic *search = self;
    free(search->pool);
    free(search->next_pool);
    free(search->ranking);
    free(search->parents);
    free(search->keys);
    free(search->slots);
    free(search);
}

static double *genome_at(const genetic *search, size_t index) {
    return search->pool + index * search->problem->control_count;
}

static void breed(genetic *search, const size_t *parents, double rate, double *child) {
    const size_t better_first = parents[0] < parents[1];
    const double *better = genome_at(search, search->ranking[parents[!better_first]].index);
    const double *worse = genome_at(search, search->ranking[parents[better_first]].index);
    for (size_t i = 0; i < search->problem->control_count; i++) {
        const mv_range range = search->problem->ranges[i];
        const double gene =
            blend_genes(&search->random, better[i], worse[i], search->alpha, search->beta, range);
        child[i] = mutate_gene(&search->random, gene, rate, range);
    }
}

/* Adds a genome to the set, unless an equal one is there. */
static bool claim_slot(genetic *search, size_t index) {
    const size_t bytes = search->problem->control_count * sizeof *search->pool;
    size_t slot = search->keys[index] % search->slot_count;
    for (; search->slots[slot] != 0; slot = (slot + 1) % search->slot_count) {
        const size_t other = search->slots[slot] - 1;
        if (search->keys[other] == search->keys[index] &&
            memcmp(genome_at(search, other), genome_at(search, index), bytes) == 0) {
            return false;
        }
    }
    search->slots[slot] = index + 1;
    return true;
}

static mv_status redraw_duplicates(genetic *search, mv_error *error) {
    const mv_problem *problem = search->problem;
    const mv_rows rows = {sizeof rows, MV_FLOAT64, search->pool_size, problem->control_count,
                          search->pool};
    MV_TRY(mv_hash(problem->hasher, &rows, search->keys, error));
    memset(search->slots, 0, search->slot_count * sizeof *search->slots);
    for (size_t index = 0; index < search->pool_size; index++) {
        if (claim_slot(search, index)) {
            continue;
        }
        double *genome = genome_at(search, index);
        for (size_t i = 0; i < problem->control_count; i++) {
            genome[i] = redraw_gene(&search->random, genome[i], problem->ranges[i]);
        }
    }
    return MV_OK;
}

static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    (void)error;
    const genetic *search = self;
    request->genomes = search->pool_size;
    request->controls = search->pool;
    return MV_OK;
}

static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    genetic *search = self;
    const size_t controls = search->problem->control_count;
    double *next = search->next_pool;
    mv_genomes_rank(results, search->ranking);
    for (size_t rank = 0; rank < search->elites; rank++) {
        memcpy(next + rank * controls, genome_at(search, search->ranking[rank].index),
               controls * sizeof *next);
    }
    choose_parents(&search->random, search->pool_size, search->children, search->parents);
    const double rate = mutation_rate(search->generation++, search->generations);
    for (size_t i = 0; i < search->children; i++) {
        breed(search, search->parents + 2 * i, rate, next + (search->elites + i) * controls);
    }
    search->next_pool = search->pool;
    search->pool = next;
    return redraw_duplicates(search, error);
}

static void transfer(void *self, mv_state *state) {
    genetic *search = self;
    mv_state_version(state, 1);
    MV_STATE_FIELD(state, search->generation);
    MV_STATE_FIELD(state, search->random.position);
    MV_STATE_ARRAY(state, search->pool, search->pool_size * search->problem->control_count);
}

static const mv_optimizer_ops ops = {sizeof ops, ask, tell};
static const mv_state_extension saved_state = {transfer};
static const mv_extension extensions[] = {{MV_STATE_EXTENSION, &saved_state}, {0}};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "genetic",
          .help =
              "the genetic algorithm of brains-py: elites, blend crossover and falling mutation",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);
