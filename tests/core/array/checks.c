/* array_checks SEED CASES [LARGE_CELLS]: random cases on teams and nodes of every size that the
 * launch allows, then the limits. It writes into the working directory. */
#include "tests/core/array/checks.h"

#include <stdlib.h>
#include <unistd.h>

mv_error error;
char case_name[100];

void check_failed(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s (%s)\n", file, line, what, case_name);
    _exit(EXIT_FAILURE);
}

/* The first `size` ranks make one team and the rest another, so none is idle. */
static void check_teams(mv_team *world, size_t size, size_t node_size, mv_random *random,
                        size_t cases) {
    mv_team *team;
    OK(mv_team_split(world, mv_team_rank(world) >= size, node_size, &team, &error));
    const size_t ranks = mv_team_size(team);
    CHECK(mv_team_nodes(team) == (node_size ? (ranks + node_size - 1) / node_size : 1));
    for (size_t i = 0; i < cases; i++) {
        mv_random stream = *random;
        stream.purpose = mv_random_bits(random);
        g_snprintf(case_name, sizeof case_name, "case %zu, rank %zu of %zu, nodes of %zu", i,
                   mv_team_rank(team), ranks, node_size);
        check_properties(team, &stream);
    }
    mv_team_free(team);
}

int main(int count, char **words) {
    mv_runtime *runtime = mv_runtime_new(NULL);
    mv_random random =
        mv_random_stream(mv_runtime_host(runtime), strtoull(words[1], NULL, 10), "array");
    mv_team *world, *apart;
    OK(mv_team_open(runtime, &world, &error));
    const size_t ranks = mv_team_size(world);
    for (size_t size = ranks; 2 * size >= ranks; size--) {
        for (size_t node_size = 0; node_size < MIN(size, 3); node_size++) {
            check_teams(world, size, node_size, &random, strtoull(words[2], NULL, 10));
        }
    }
    g_strlcpy(case_name, "limits", sizeof case_name);
    OK(mv_team_split(world, 0, 1, &apart, &error));
    check_refusals(world);
    check_refusals(apart);
    save_casts(world);
#ifndef __SANITIZE_ADDRESS__ /* which would write half a gigabyte of shadow memory */
    check_wide_indices(apart);
#endif
    check_large_moves(apart, count > 3 ? strtoull(words[3], NULL, 10) : 3 << 20);
    if (mv_team_rank(world) == 0) {
        printf("checked on %zu ranks\n", ranks);
    }
    mv_team_free(apart);
    mv_team_free(world);
    mv_runtime_free(runtime);
    return EXIT_SUCCESS;
}
