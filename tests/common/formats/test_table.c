#include "tests/support/support.h"

#include "common/formats/table.h"
#include "common/formats/table/text.h"

static const char *const names[] = {"x0", "x1", "target", NULL};
static const mv_table_query named = {.names = names, .last_may_be_words = true};
static const double clean[] = {0.5, -1, 0, -0.25, 2.5, 1};

/* Removes the file first, since replacing one waits for the disk. */
static const char *save(const char *text) {
    static const char name[] = "mesures d'été.csv";
    static const char *path;
    if (path) {
        remove(path);
    }
    path = test_file(name, text, -1);
    return path;
}

static mv_status read_text(const char *text, const mv_table_query *query, mv_table **table,
                           mv_error *error) {
    return mv_table_read(save(text), query, table, error);
}

static void check_clean(const char *text, const mv_table_query *query) {
    mv_error error = {"other numbers"};
    g_autoptr(mv_table) table = NULL;
    bool same =
        read_text(text, query, &table, &error) == MV_OK && table->rows == 2 && table->columns == 3;
    for (size_t i = 0; same && i < G_N_ELEMENTS(clean); i++) {
        same = table->cells[i] == clean[i];
    }
    if (!same) {
        fail_msg("%s, for:\n%s", error.message, text);
    }
}

static void every_saved_form_gives_the_clean_table(void **state) {
    static const char *const forms[] = {
        "x0,x1,target\n0.5,-1,0\n-0.25,2.5,1\n",
        "x0;x1;target\n0,5;-1;0\n-0,25;2,5;1",
        "x0\tx1\ttarget\r\n0,5\t-1\t0\r\n-0,25\t2,5\t1\r\n",
        "x0,x1,target\r0.5,-1,0\r-0.25,2.5,1\r",
        "  x0    x1 \t target\n  0.5  -1   0 \n-0.25 \t2.5  1\n",
        "x0 x1 target\n0,5 -1 0\n-0,25 2,5 1\n",
        "x0 | x1 | target\n0.5 | -1 | 0\n-0.25 | 2.5 | 1\n",
        "# x0,x1,target\n5.0e-01,-1.0e+00,0.0e+00\n-2.5e-01,2.5E+00,1.0e+00\n",
        "# x0, x1, target\n0.5 -1 0\n-0.25 2.5 1\n",
        "# x0 x1 target\n0.5, -1, 0\n-.25, +2.5, 1.\n",
        "\xEF\xBB\xBF\"x0\",\"x1\",\"target\"\n\"0,5\",\"-1\",\"0\"\n\"-0,25\",\"2,5\",\"1\"\n",
        "\n\nx0,x1,target\n\n0.5,-1,0\n,,\n  \n-0.25,2.5,1\n,,\n\n",
        "Chip 7, at 77 K\nRun,2\n,,\nx0,x1,target\n0.5,-1,0\n-0.25,2.5,1\n",
        "The target against x0 and x1\nx0,x1,target\n0.5,-1,0\n-0.25,2.5,1\n",
        "x0,x1,target\n[V],V,-\n0.5,-1,0\n-0.25,2.5,1\n",
        "X0 (V),x1[V],Target (nA)\n0.5,-1,0\n-0.25,2.5,1\n",
        "# x0, x1, target\n# 77 K\nx0;x1;target\n0.5;-1;0\n-0.25;2.5;1\n",
        "sep=;\nX0;X1;Target;\n0,5;-1;0;\n-0,25;2,5;1;\n",
        ",x0,x1,target\n0,0.5,-1,0\n1,-0.25,2.5,1\n",
        "x0,x1,target\n# first\n0.5,-1,0\n# 9,9,9\n-0.25,2.5,1\n",
        "x0 x1 target\n0.5 -1 0 # first\n-0.25 2.5 1\n",
        "x0,x1,target\n0.5\u00A0,\u22121,0\n\u22120.25,2.5,1\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        check_clean(forms[i], &named);
        check_clean(forms[i], NULL);
    }
}

static void named_columns_are_picked_from_among_others(void **state) {
    check_clean("note,target,x1,x0\n\"a, \"\"b\"\"\nc\",0,-1,0.5\n5\" disk,1,2.5,-0.25\n", &named);
    check_clean("#,x0,x1,target,note\n#1,0.5,-1,0,\n#2,-0.25,2.5,1,caf\xE9\n", &named);
    check_clean("X0,x0,x1,target\n9,0.5,-1,0\n9,-0.25,2.5,1\n", &named);
    check_clean("# x0 x1 target weight\n# at 77 K\n0.5 -1 0 9\n-0.25 2.5 1 9\n", &named);
    const char *const accented[] = {"\u00E9 a", "b", "c", NULL};
    check_clean("E\u0301_A,B,C\n0.5,-1,0\n-0.25,2.5,1\n", &(mv_table_query){.names = accented});
}

static void a_header_is_optional_for_every_column(void **state) {
    mv_error error;
    g_autoptr(mv_table) bare = NULL, headed = NULL;
    assert_ok(read_text("Run 2\n\n0.5 -1 0\n-0.25 2.5 1\n", NULL, &bare, &error));
    assert_null(bare->names);
    assert_int_equal(bare->lines[1], 4);
    assert_ok(read_text("# Input 0, Input 1, Output 0\n0.5 -1 0\n", NULL, &headed, &error));
    assert_string_equal(headed->names[2], "Output 0");
    check_clean("0,5;-1;0\n-0,25;2,5;1\n", NULL);
    check_clean("# 0,1,2\n0.5,-1,0\n-0.25,2.5,1\n", NULL);
}

static void numbered_columns_are_taken_by_their_numbers(void **state) {
    const mv_table_query three = {.numbered = 3};
    check_clean("v2,v0,v1\nV,V,V\n0,0.5,-1\n1,-0.25,2.5\n", &three);
    check_clean("v2,V0,v1\n0,0.5,-1\n1,-0.25,2.5\n", &three);
    check_clean("t,E 3 (V),E 2 (V),E 1 (V),note\n9,0,-1,0.5,ok\n9,1,2.5,-0.25,\n", &three);
    check_clean("u_0,u_1,u_2,current_0\n0.5,-1,0,9\n-0.25,2.5,1,9\n", &three);
    check_clean("v2,v0,v1,note\n0,0.5,-1,\n1,-0.25,2.5,\n", &three);
    static const char *const as_written[] = {"v3,v1,v0", "v1,v1,v0", "in1,in0,control0", "v,v,v"};
    for (size_t i = 0; i < G_N_ELEMENTS(as_written); i++) {
        g_autofree char *text = g_strconcat(as_written[i], "\n0.5,-1,0\n-0.25,2.5,1\n", NULL);
        check_clean(text, &three);
    }
}

static void class_words_do_not_depend_on_the_order_of_rows(void **state) {
    static const char *const pairs[][2] = {
        {"no", "yes"},          {"FALSE", "TRUE"},        {"low", "High"},
        {"off", "on"},          {"negative", "positive"}, {"-", "+"},
        {"inactive", "active"}, {"cat", "Dog"},           {"not ill", "ill"},
        {"zero", "one"},        {"inner", "outer"}};
    mv_error error;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(pairs); i++) {
        const char *const *pair = pairs[i / 2];
        const size_t first = i % 2;
        g_autofree char *shouted = g_ascii_strup(pair[first], -1);
        g_autofree char *text = g_strdup_printf("x0,x1,target\n1,1,%s\n2,2,%s\n3,3,%s\n",
                                                pair[first], pair[!first], shouted);
        g_autoptr(mv_table) table = NULL;
        assert_ok(read_text(text, &named, &table, &error));
        assert_string_equal(table->words[1], pair[1]);
        assert_true(table->cells[2] == first && table->cells[5] == !first &&
                    table->cells[8] == first);
    }
    mv_table_query chosen = {.names = names, .last_may_be_words = true, .positive_word = "NO"};
    check_clean("x0,x1,target\n0.5,-1,yes\n-0.25,2.5,no\n", &chosen);
    mv_table *none;
    assert_refused(read_text("x0,x1,target\n1,1,a\n2,2,b\n", &chosen, &none, &error),
                   "no class 'NO', only 'a' and 'b'");
}

static void faults_name_their_place_and_cause(void **state) {
    static const char *const named_cases[][2] = {
        {"1,,0\n", "csv:2: row 2, column 2 (x1): the cell is empty"},
        {"1,1,0\n\n1,abc,0\n", "row 4, column 2 (x1): 'abc' is not a number"},
        {"1,1,0\n#N/A,1,0\n", "row 3, column 1 (x0): '#N/A' is not a number"},
        {"mV,mV,-\n1,1,0\n", "row 2, column 1 (x0): 'mV' is not a number"},
        {"NA,NA,NA\n1,1,0\n", "'NA' is not a number"},
        {"nan,1,0\n", "'nan' is not a number"},
        {"0x10,1,0\n", "'0x10' is not a number"},
        {"1 V,1,0\n", "'1 V' is not a number"},
        {"1e999,1,0\n", "'1e999' is too large"},
        {"\"1,234.5\",1,0\n", "no thousands separators"},
        {"\"1,234\",1,0\n", "may have a decimal comma or a thousands separator"},
        {"\"1,5\",1,0\n1.234,1,0\n", "'1,5' has a comma, but '1.234' in row 3 has a point"},
        {"0,5,1,5,0\n", "decimal commas"},
        {"1,1\n", "row 2, column 3: the row ends early"},
        {"1,1,\"0\n1,1,\"1\"\n", "csv:2: a quote opens here"},
        {"1,1,a\n1,1,b\n1,1,c\n", "row 4, column 3 (target): 'c' is a third class"},
        {"1,1,a\n1,1,NA\n", "'NA' is not a number"},
        {"1,1,a\n1,1,A\n", "the only class"},
        {"1,1,O\n1,1,1\n", "row 2, column 3 (target): 'O' is not a number"},
        {"", "no rows below the header"},
    };
    static const char *const file_cases[][2] = {
        {"\n \n", "the file is empty"},
        {"x0,x1,targte\n1,1,0\n", "csv:1: there is no column 'target'; did you mean 'targte'?"},
        {"id,x0,x1,target\n1,1,1,0\nTotal,1,1,0\n", "row 3 starts with 'Total'"},
        {"a,b,c\n1,1,0\n", "there is no column 'x0'"},
        {"x0,x1,class\n1,1,0\n", "no column 'target'; did you mean 'class'?"},
        {"x0 (mV),x1,target\n1,1,0\n", "no column 'x0'; did you mean 'x0 (mV)'?"},
        {"x0 x1 target note\n1 1 0 first try\n", "row 2 has 5 cells"},
        {"1,1,0\n", "no header line that names the columns x0, x1, target"},
        {"x0,x1,x1,target\n1,1,1,0\n", "2 columns are called 'x1'"},
    };
    static const char *const bare_cases[][2] = {
        {"1,abc,3\n4,5,6\n", "row 1, column 2: 'abc' is not a number"},
        {"1\t\t3\n4\t5\t6\n", "row 1, column 2: the cell is empty"},
        {"1,2\n4,5,6\n", "the row ends early"},
        {"0,1,2\n0.5,0.5,0.5\n", "may be column numbers"},
        {"a,b,c\n1,2,\n4,5,\n", "row 2, column 3 (c): the cell is empty"},
        {"just words\n", "no row of numbers"},
    };
    mv_error error;
    mv_table *none;
    for (size_t i = 0; i < G_N_ELEMENTS(named_cases); i++) {
        g_autofree char *text = g_strconcat("x0,x1,target\n", named_cases[i][0], NULL);
        assert_refused(read_text(text, &named, &none, &error), named_cases[i][1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(file_cases); i++) {
        assert_refused(read_text(file_cases[i][0], &named, &none, &error), file_cases[i][1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bare_cases); i++) {
        assert_refused(read_text(bare_cases[i][0], NULL, &none, &error), bare_cases[i][1]);
    }
    assert_refused(mv_table_read(test_file("wide.txt",
                                           "\xFF\xFE"
                                           "1\0",
                                           4),
                                 NULL, &none, &error),
                   "UTF-16");
}

static void limits_are_refused(void **state) {
    mv_error error;
    mv_table *none;
    g_autofree char *endless = g_strnfill(MV_LONGEST_ROW + 1, '1');
    assert_refused(read_text(endless, NULL, &none, &error), "longer than the limit of 1 MiB");
    g_autoptr(GString) wide = g_string_new("1");
    for (size_t i = 0; i < MV_MOST_COLUMNS; i++) {
        g_string_append(wide, ",1");
    }
    assert_refused(read_text(wide->str, NULL, &none, &error), "limit of 16384 columns");
}

/* Writes random numbers in a random dialect, and gives the numbers in `cells`. */
static GString *random_table(mv_random *random, size_t rows, double *cells) {
    static const char *const separators[] = {",", ", ", ";", "\t", " ", "   ", "|"};
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n"};
    static const char *const openings[] = {"", "\xEF\xBB\xBF", "# ", "A title\n", "# note\n\n"};
    const char *separator = separators[mv_random_below(random, G_N_ELEMENTS(separators))];
    const char *ending = endings[mv_random_below(random, G_N_ELEMENTS(endings))];
    const char *quote = mv_random_below(random, 3) ? "" : "\"";
    const bool commas = (*quote || *separator != ',') && mv_random_below(random, 2);
    GString *text = g_string_new(openings[mv_random_below(random, G_N_ELEMENTS(openings))]);
    g_string_append_printf(text, "X0%sx1%sTarget%s", separator, separator, ending);
    for (size_t i = 0; i < rows * 3; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        cells[i] = mv_random_normal(random) * pow(10, mv_random_between(random, -9, 9));
        g_strdelimit(g_ascii_dtostr(number, sizeof number, cells[i]), ".", commas ? ',' : '.');
        g_string_append_printf(text, "%s%s%s%s", quote, number, quote,
                               i % 3 == 2 ? ending : separator);
    }
    return text;
}

static mv_status compare_row(void *context, const mv_table *row, mv_error *error) {
    const double **next = context;
    assert_memory_equal(row->cells, *next, row->columns * sizeof(double));
    *next += row->columns;
    return MV_OK;
}

static void random_tables_read_back_exactly(void **state) {
    enum { LONG_TABLE = 3000 }; /* past the head, and across several chunks */
    static double cells[3 * LONG_TABLE];
    mv_random random = test_random("tables");
    mv_error error;
    for (size_t trial = 0; trial < 300; trial++) {
        const size_t rows = trial % 30 ? 1 + mv_random_below(&random, 9) : LONG_TABLE;
        g_autoptr(GString) text = random_table(&random, rows, cells);
        const char *path = save(text->str);
        g_autoptr(mv_table) table = NULL;
        assert_ok(mv_table_read(path, &named, &table, &error));
        assert_int_equal(table->rows, rows);
        assert_memory_equal(table->cells, cells, rows * 3 * sizeof(double));
        const double *next = cells;
        assert_ok(mv_table_scan(path, NULL, compare_row, &next, &error));
        assert_ptr_equal(next, cells + rows * 3);
    }
}

static mv_status describe_row(void *rows, const mv_table *row, mv_error *error) {
    g_string_append_printf(rows, "%s=%g ", row->texts[0], row->cells[1]);
    return MV_OK;
}

static void a_log_may_have_gaps_and_be_unfinished(void **state) {
    const char *const wanted[] = {"labelling", "gap", NULL};
    g_autoptr(GString) rows = g_string_new(NULL);
    mv_error error;
    assert_ok(mv_table_scan_log(save("labelling,gap\n"), wanted, describe_row, rows, &error));
    const char *path = save("labelling,gap\n0010,\n0100,2.5\n0110,1");
    assert_ok(mv_table_scan_log(path, wanted, describe_row, rows, &error));
    assert_string_equal(rows->str, "0010=nan 0100=2.5 ");
    assert_refused(mv_table_scan(path, wanted, describe_row, rows, &error), "the cell is empty");
}

static void damaged_tables_are_read_or_refused(void **state) {
    static const char damage[] = ",;\t \"#\n\r.-e0x\xC2\xA0\xFF";
    mv_random random = test_random("damage");
    for (size_t trial = 0; trial < 2000; trial++) {
        double cells[3 * 3];
        g_autoptr(GString) text = random_table(&random, 3, cells);
        for (size_t hits = 1 + mv_random_below(&random, 6); hits > 0; hits--) {
            text->str[mv_random_below(&random, text->len)] =
                damage[mv_random_below(&random, sizeof damage - 1)];
        }
        g_string_truncate(text, trial % 3 ? text->len : mv_random_below(&random, text->len));
        mv_error error;
        g_autoptr(mv_table) table = NULL;
        const mv_status status = read_text(text->str, trial % 2 ? &named : NULL, &table, &error);
        if (status != MV_OK) {
            assert_refused(status, "mesures d'été.csv");
            continue;
        }
        assert_true(table->rows > 0 && table->columns > 0);
        for (size_t i = 0; i < table->rows * table->columns; i++) {
            assert_true(isfinite(table->cells[i]));
        }
    }
}

static void reads_the_raw_samples_of_brainspy_smg(void **state) {
    g_autofree char *path = test_reference("brains-py/smg/IO.dat");
    mv_error error;
    g_autoptr(mv_table) table = NULL;
    assert_ok(mv_table_read(path, NULL, &table, &error));
    assert_int_equal(table->columns, 8);
    assert_int_equal(table->lines[0], 2);
    assert_string_equal(table->names[7], "Output 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_saved_form_gives_the_clean_table),
        cmocka_unit_test(named_columns_are_picked_from_among_others),
        cmocka_unit_test(a_header_is_optional_for_every_column),
        cmocka_unit_test(numbered_columns_are_taken_by_their_numbers),
        cmocka_unit_test(class_words_do_not_depend_on_the_order_of_rows),
        cmocka_unit_test(faults_name_their_place_and_cause),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(random_tables_read_back_exactly),
        cmocka_unit_test(a_log_may_have_gaps_and_be_unfinished),
        cmocka_unit_test(damaged_tables_are_read_or_refused),
        cmocka_unit_test(reads_the_raw_samples_of_brainspy_smg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
