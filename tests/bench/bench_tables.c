/* Reads a table as a task does, and prints its rows. */
#include "common/formats/table.h"

static mv_status read_all(const char *path, mv_table **table, mv_error *error) {
    MV_TRY(mv_table_open(path, table, error));
    for (size_t i = 0; i < (*table)->width; i++) {
        mv_table_take(*table, (mv_taken){i, 0, i + 1 == (*table)->width});
    }
    return mv_table_read(*table, true, NULL, NULL, error);
}

int main(int count, char **words) {
    g_autoptr(mv_table) table = NULL;
    mv_error error = {"usage: bench_tables FILE"};
    if (count != 2 || read_all(words[1], &table, &error) != MV_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%zu\n", table->rows);
    return 0;
}
