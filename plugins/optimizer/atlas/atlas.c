/* One search, many answers: the plugin around the archive and its two strategies. */
#include "common/plugin_support/genomes.h"
#include "strategy.h"

typedef struct atlas {
    atlas_context context;
    const atlas_strategy *strategy;
    void *search;
    double *positions, *controls; /* of the batch */
    double *entry_controls;       /* of every entry read since the last `ask` */
    size_t entries_allocated;
    mv_value hasher_choice, resolution; /* see choose_hasher */
    const mv_value **hasher_options;
} atlas;

static const mv_option options[] = {
    {"hasher", MV_OPTION_PLUGIN,
     "names what outputs do: `binary` for truth tables, `projection` for behaviours on many points",
     .fallback = "binary", .kind = MV_HASHER},
    {"population", MV_OPTION_INT,
     "new genomes in each iteration; without it, 4 rising to at most 128 for labellings, and 26 "
     "for behaviours",
     .min = 1, .max = 10000},
    {"scouts", MV_OPTION_INT,
     "local models searched for each genome measured; more save measurements, and 0 leaves only "
     "random steps",
     .fallback = "5", .max = 100},
    {"remeasure", MV_OPTION_INT,
     "under noise, the most readings spent on confirming one genome; more confirm narrower gaps",
     .fallback = "16", .min = 2, .max = 10000},
    {0},
};

/* A hasher whose `resolution` is 0 would give every genome a cell of its own. It gets cells so wide
 * that only each component's sign is left, which suits currents of any size. */
static const mv_value *choose_hasher(atlas *map, const mv_value *given) {
    const mv_value *resolution = mv_get(given, "resolution");
    if (!resolution || resolution->type != MV_REAL || resolution->real != 0.0) {
        return given;
    }
    map->resolution = *resolution;
    map->resolution.real = 1e30;
    map->resolution.text = "1e30";
    map->hasher_options = g_new(const mv_value *, given->count);
    for (size_t i = 0; i < given->count; i++) {
        map->hasher_options[i] = given->items[i] == resolution ? &map->resolution : given->items[i];
    }
    map->hasher_choice = *given;
    map->hasher_choice.items = map->hasher_options;
    return &map->hasher_choice;
}

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    const mv_host *host = setup->host;
    const size_t controls = setup->problem->control_count;
    atlas *map = *self = g_new0(atlas, 1);
    map->strategy = setup->problem->labelling_gap > 0.0 ? &atlas_labellings : &atlas_behaviours;
    map->context = (atlas_context){.host = host,
                                   .options = setup->options,
                                   .problem = setup->problem,
                                   .random = mv_random_stream(host, setup->seed, "atlas")};
    archive_init(&map->context.archive, controls);
    const mv_value *hasher = choose_hasher(map, mv_get(setup->options, "hasher"));
    MV_TRY(host->open(host->context, MV_HASHER, hasher, setup, &map->context.hasher, error));
    size_t largest_batch;
    MV_TRY(map->strategy->create(&map->context, &map->search, &largest_batch, error));
    map->positions = g_new(double, (largest_batch * controls));
    map->controls = g_new(double, (largest_batch * controls));
    return MV_OK;
}

static void destroy(void *self) {
    atlas *map = self;
    if (map->search) {
        map->strategy->destroy(map->search);
    }
    map->context.host->close(map->context.hasher);
    archive_clear(&map->context.archive);
    g_free(map->hasher_options);
    g_free(map->positions);
    g_free(map->controls);
    g_free(map->entry_controls);
    g_free(map);
}

static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    atlas *map = self;
    MV_TRY(map->strategy->ask(map->search, map->positions, request, error));
    const mv_problem *problem = map->context.problem;
    if (mv_problem_start(problem) && map->context.archive.entries->len == 0 &&
        request->genomes > 0) {
        mv_genomes_near_start(problem, &map->context.random, request->genomes / 2, map->positions);
        mv_genomes_locate(problem, problem->start, map->positions);
    }
    for (size_t i = 0; i < request->genomes; i++) {
        mv_genomes_snap(problem, map->positions + i * problem->control_count);
    }
    mv_genomes_place(problem, map->positions, request->genomes, map->controls);
    request->controls = map->controls;
    return MV_OK;
}

static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    atlas *map = self;
    return map->strategy->tell(map->search, map->positions, results, error);
}

static void transfer(void *self, mv_state *state) {
    atlas *map = self;
    mv_state_version(state, 1);
    MV_STATE_FIELD(state, map->context.random.position);
    archive_transfer(&map->context.archive, state);
    map->strategy->transfer(map->search, state);
}

static size_t count_entries(void *self) {
    return ((const atlas *)self)->context.archive.entries->len;
}

static size_t count_solved(void *self) {
    return ((const atlas *)self)->context.archive.solved;
}

static void read_entry(void *self, size_t index, mv_archive_entry *entry) {
    atlas *map = self;
    const atlas_archive *archive = &map->context.archive;
    if (map->entries_allocated < archive->entries->len) {
        map->entries_allocated = 2 * (size_t)archive->entries->len;
        map->entry_controls =
            g_renew(double, map->entry_controls, map->entries_allocated * archive->controls);
    }
    const atlas_entry *kept = archive_at(archive, index);
    double *controls = map->entry_controls + index * archive->controls;
    mv_genomes_place(map->context.problem, kept->best, 1, controls);
    *entry = (mv_archive_entry){.key = kept->key,
                                .solved = archive_is_solved(archive, kept),
                                .value = kept->value,
                                .controls = controls};
}

static void refuse(void *self, uint64_t key) {
    archive_reopen(&((atlas *)self)->context.archive, key);
}

static const mv_refusal_extension refusal = {refuse};
static const mv_optimizer_ops ops = {sizeof ops, ask, tell};
static const mv_state_extension saved_state = {transfer};
static const mv_archive_extension archive_table = {count_entries, count_solved, read_entry};
static const mv_bound_extension bound = {200};
static const mv_extension extensions[] = {{MV_STATE_EXTENSION, &saved_state},
                                          {MV_BOUND_EXTENSION, &bound},
                                          {MV_ARCHIVE_EXTENSION, &archive_table},
                                          {MV_REFUSAL_EXTENSION, &refusal},
                                          {0}};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "atlas",
          .help = "one search for every labelling of a few points, or a map of distinct behaviours",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);
