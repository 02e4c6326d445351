/* Reads a table as a task does, and prints its rows. */
#include "common/formats/table.h"

int main(int count, char **words) {
    const mv_table_query query = {.names = (const char *const *)words + 2,
                                  .last_may_be_words = true};
    g_autoptr(mv_table) table = NULL;
    mv_error error = {"usage: bench_tables FILE COLUMN..."};
    if (count < 3 || mv_table_read(words[1], &query, &table, &error) != MV_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%zu\n", table->rows);
    return 0;
}
