#include "tests/support/support.h"

#include "common/formats/columns.h"
#include "common/formats/table/text.h"

static const char *const names[] = {"x0", "x1", "target", NULL};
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

/* The columns `wanted`, the last of which may be words; or else three voltages. */
static mv_status read_text(const char *text, const char *const *wanted, mv_table **table,
                           mv_error *error) {
    g_autoptr(GArray) columns = mv_columns_new();
    g_autoptr(mv_table) made = NULL;
    MV_TRY(mv_table_open(save(text), &made, error));
    for (size_t i = 0; wanted && wanted[i]; i++) {
        MV_TRY(mv_columns_add(made, wanted[i], columns, NULL, error));
    }
    MV_TRY(mv_columns_choose(made, 3, columns, NULL, "the keys", error));
    for (size_t i = 0; i < columns->len; i++) {
        MV_TRY(mv_columns_take(made, mv_columns_at(columns, i), wanted && i == 2 ? "nA" : "V", "",
                               error));
    }
    made->taken[2].words = wanted != NULL;
    MV_TRY(mv_table_read(made, true, NULL, NULL, error));
    *table = g_steal_pointer(&made);
    return MV_OK;
}

static void check_clean(const char *text, const char *const *query) {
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
        "x0,x1,target\n0.5,-1,0\nx0,x1,target\n-0.25,2.5,1\n",
        "NPLC,Limit,Points\n1,1e-6,2\n\nx0,x1,target\n0.5,-1,0\n-0.25,2.5,1\n",
        "NPLC,1\nLimit,1e-6\nRange,mV\nPoints,2\nx0,x1,target\n0.5,-1,0\n-0.25,2.5,1\n",
        "Chip 7, 77 K, run 2\nx0,x1,target\n0.5,-1,0\n-0.25,2.5,1\n",
        "x0\tx1\ttarget\n\t\t\nleft\ttop\tchip 7\n0.5\t-1\t0\n-0.25\t2.5\t1\n",
        "% x0 x1 target\n0.5 -1 0\n-0.25 2.5 1\n",
        "# x0, x1, target\n# 77 K\nx0;x1;target\n0.5;-1;0\n-0.25;2.5;1\n",
        "sep=;\nX0;X1;Target;\n0,5;-1;0;\n-0,25;2,5;1;\n",
        ",x0,x1,target\n0,0.5,-1,0\n1,-0.25,2.5,1\n",
        "x0,x1,target\n# first\n0.5,-1,0\n# 9,9,9\n-0.25,2.5,1\n",
        "x0 x1 target\n0.5 -1 0 # first\n-0.25 2.5 1\n",
        "x0,x1,target\n0.5\u00A0,\u22121,0\n\u22120.25,2.5,1\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        check_clean(forms[i], names);
        check_clean(forms[i], NULL);
    }
}

static void units_are_converted_exactly(void **state) {
    static const char *const headings[] = {"x0 (mV),x1 [\u00B5V],target (A)",
                                           "X0 / mV;x1/\u03BCV;Target / A",
                                           "x0_mV,x1_uV,target in A",
                                           "x0,x1,target\n[mV],(uV),Amps",
                                           "x0 (mV) x1 (uV) target (A)",
                                           "# x0 / mV  x1 / uV  target / A",
                                           "x0,x1,target\nmillivolts,uV,A\nleft,,",
                                           "# x0,x1,target\n# a (mV),b (uV),c (A)\n# 2",
                                           "Units,,\nx0 (mV),x1,target\n,uV,A",
                                           "mV,uV,A\nx0,x1,target",
                                           "x0,x1,target\n\nmV,uV,A\n\nleft,top,out",
                                           "x0\uFF08mV\uFF09,x1 (uV),target (A)"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        g_autofree char *text = g_strconcat(headings[i], "\n500,-1e6,0\n-250,2500000,1e-9\n", NULL);
        check_clean(text, names);
    }
    check_clean("Gate A  Gate B  Gate C\nkV  mV  V\n5e-4 -1000 0\n-25e-5 2500 1\n", NULL);
}

static void named_columns_are_picked_from_among_others(void **state) {
    check_clean("note,target,x1,x0\n\"a, \"\"b\"\"\nc\",0,-1,0.5\n5\" disk,1,2.5,-0.25\n", names);
    check_clean("#,x0,x1,target,note\n#1,0.5,-1,0,\n#2,-0.25,2.5,1,caf\xE9\n", names);
    check_clean("X0,x0,x1,target\n9,0.5,-1,0\n9,-0.25,2.5,1\n", names);
    check_clean("# x0 x1 target weight\n# at 77 K\n0.5 -1 0 9\n-0.25 2.5 1 9\n", names);
    check_clean("x0,x1,target,note\n0.5,-1,0,run 1 of 3 at 77 K\n-0.25,2.5,1,run 2 of 3 at 77 K\n",
                names);
    check_clean("0,1,target\n0.5,-1,0\n-0.25,2.5,1\n", (const char *[]){"0", "1", "target", NULL});
    check_clean("1e3,-1,0.5,0\n1e3,2.5,-0.25,1\n", (const char *[]){"3", "2", "4", NULL});
    const char *const accented[] = {"\u00E9 a", "b", "c", NULL};
    check_clean("E\u0301_A,B,C\n0.5,-1,0\n-0.25,2.5,1\n", accented);
}

static void a_header_is_optional_for_every_column(void **state) {
    mv_error error;
    g_autoptr(mv_table) bare = NULL, headed = NULL;
    assert_ok(read_text("Run 2\n\n0.5 -1 0\n-0.25 2.5 1\n", NULL, &bare, &error));
    assert_false(bare->named);
    assert_int_equal(bare->lines[1], 4);
    assert_ok(read_text("# Input 0, Input 1, Input 2\n0.5 -1 0\n", NULL, &headed, &error));
    assert_string_equal(headed->all[2].heading, "Input 2");
    check_clean("0,5;-1;0\n-0,25;2,5;1\n", NULL);
    check_clean("# 0,1,2\n0.5,-1,0\n-0.25,2.5,1\n", NULL);
}

static void numbered_columns_are_taken_by_their_numbers(void **state) {
    check_clean("v2,v0,v1\nV,V,V\n0,0.5,-1\n1,-0.25,2.5\n", NULL);
    check_clean("v2,V0,v1\n0,0.5,-1\n1,-0.25,2.5\n", NULL);
    check_clean("t,E 3 (V),E 2 (V),E 1 (V),note\n9,0,-1,0.5,ok\n9,1,2.5,-0.25,\n", NULL);
    check_clean("u_0,u_1,u_2,current_0\n0.5,-1,0,9\n-0.25,2.5,1,9\n", NULL);
    check_clean("v2,v0,v1,note\n0,0.5,-1,\n1,-0.25,2.5,\n", NULL);
    static const char *const as_written[] = {"v1,v1,v0", "in1,in0,control0", "v,v,v"};
    for (size_t i = 0; i < G_N_ELEMENTS(as_written); i++) {
        g_autofree char *text = g_strconcat(as_written[i], "\n0.5,-1,0\n-0.25,2.5,1\n", NULL);
        check_clean(text, NULL);
    }
}

/* The voltages and the currents of a training, as "0 1 | 2". */
static char *chosen(const char *header, const char *start) {
    g_autoptr(GString) text = g_string_new(header);
    g_auto(GStrv) cells = g_strsplit(header, ",", -1);
    for (int row = 0; row < 9; row++) {
        g_string_append_printf(
            text, "\n%g", start[0] == 't' ? row / 4.0 : row % 2 * (start[0] == 'K' ? 77 : 0.5));
        for (size_t i = 1; cells[i]; i++) {
            g_string_append_printf(text, ",0.%d", row % 3);
        }
    }
    mv_error error;
    g_autoptr(mv_table) table = NULL;
    g_autoptr(GArray) voltages = mv_columns_new(), currents = mv_columns_new();
    assert_ok(mv_table_open(save(text->str), &table, &error));
    if (mv_columns_choose(table, 0, voltages, currents, "the keys", &error) != MV_OK) {
        assert_non_null(strstr(error.message, "choose with the keys"));
        return g_strdup("doubt");
    }
    g_string_truncate(text, 0);
    for (size_t i = 0; i < voltages->len + currents->len; i++) {
        g_string_append_printf(text, i == voltages->len ? "|%zu" : "%zu",
                               i < voltages->len ? mv_columns_at(voltages, i)
                                                 : mv_columns_at(currents, i - voltages->len));
    }
    return g_strdup(text->str);
}

static void columns_are_chosen_beyond_doubt_or_not_at_all(void **state) {
    /* The first column holds a time, a temperature in K, or what could be volts. */
    static const char *const cases[][3] = {
        {"t,V2,V1,I,I_std,T_K", "t", "21|3"},
        {"clock,E1,E2,signal", "t", "doubt"},
        {"Time (s),a (V),b (mV),I (A),I err (A),T (K)", "t", "12|3"},
        {"probe,V1,V2,I2,I1", "K", "12|43"},
        {"probe,V1,V2,I", "V", "doubt"},
        {"V1,V2,Vg,y", "V", "012|3"},
        {"a,b,current", "V", "01|2"},
        {"a,b,current", "K", "doubt"},
        {"a,b,current", "t", "doubt"},
        {"a,b,c", "V", "doubt"},
        {"ch1,ch2,ch3", "V", "doubt"},
        {"V1,V2,T_K", "V", "doubt"},
        {"V1 (V),V2,I (A)", "V", "doubt"},
        {"V1 (V),I (A),leak (A)", "V", "doubt"},
        {"V1 set (V),V1 meas (V),I (A)", "V", "doubt"},
        {"0.1,0.1,0.1", "V", "01|2"},
        {"0,0.1,0.1\n#", "V", "01|2"},
        {"# no,names,\n#", "t", "doubt"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = chosen(cases[i][0], cases[i][1]);
        if (strcmp(found, cases[i][2]) != 0) {
            fail_msg("%s gives %s", cases[i][0], found);
        }
    }
}

static void faults_name_their_place_and_cause(void **state) {
    static const char *const named_cases[][2] = {
        {"1,,0\n", "csv:2: row 2, column 2 (x1): the cell is empty"},
        {"1,1,0\n\n1,abc,0\n", "row 4, column 2 (x1): 'abc' is not a number"},
        {"1,1,0\n#N/A,1,0\n", "row 3, column 1 (x0): '#N/A' is not a number"},
        {"K,mV,-\n1,1,0\n", "column 1 (x0) is in 'K', which cannot be converted to V"},
        {"V,V,V\n1,1,0\n", "cannot be converted to nA"},
        {"MV,V,A\n1,1,0\n", "is in 'MV'"},
        {"V,V,\xB5"
         "A\n1,1,0\n",
         "save the file as UTF-8"},
        {"NA,NA,NA\n1,1,0\n", "'NA' is not a number"},
        {"nan,1,0\n", "'nan' is not a number"},
        {"0x10,1,0\n", "'0x10' is not a number"},
        {"1 V,1,0\n", "'1 V' is not a number"},
        {"1e999,1,0\n", "'1e999' is too large"},
        {"\"1,234.5\",1,0\n", "no thousands separators"},
        {"\"1,234\",1,0\n", "may have a decimal mark or a thousands separator"},
        {"\"1,5\",1,0\n1.234,1,0\n", "'1,5' has a comma, but '1.234' in row 3 has a point"},
        {"0,5,1,5,0\n", "decimal commas"},
        {"1,1\n1,1,0\n", "row 2, column 3: the row ends early"},
        {"1,1,\"0\n1,1,\"1\"\n", "csv:2: a quote opens here"},
        {"1,1,a\n1,1,NA\n", "'NA' is not a number"},
        {"", "no row of numbers"},
    };
    static const char *const file_cases[][2] = {
        {"\n \n", "the file is empty"},
        {"x0,x1,targte\n1,1,0\n", "csv: there is no column 'target'; did you mean 'targte'?"},
        {"id,x0,x1,target\n1,1,1,0\nTotal,1,1,0\n",
         "row 3, column 1 (id): 'Total' seems to sum up"},
        {"a,b,c\n1,1,0\n", "there is no column 'x0'"},
        {"x0,x1,class\n1,1,0\n", "no column 'target'"},
        {"x0 (mV),x1,target\nV,V,-\n1,1,0\n", "is in 'mV or V'"},
        {"x0 x1 target note\n1 1 0 first try\n", "no header"},
        {"1,1,0\n", "no header to name a column 'x0'"},
        {"x0,x1,x1,target\n1,1,1,0\n", "2 columns are called 'x1'"},
    };
    static const char *const bare_cases[][2] = {
        {"1,abc,3\n4,5,6\n", "row 1, column 2: 'abc' is not a number"},
        {"1\t\t3\n4\t5\t6\n", "row 1, column 2: the cell is empty"},
        {"1,2\n4,5,6\n", "the row ends early"},
        {"0,1,2\n0.5,0.5,0.5\n", "may be column numbers"},
        {"a,b,c\n1,2,\n4,5,6\n", "row 2, column 3 (c): the cell is empty"},
        {"V1 (mV),V2 (mV)\n1,2,3\n", "csv:1: this header does not have a name for each"},
        {"n,V1,V2\n0,1,1\n1,1,1\n", "2 columns may be voltages, but the device has 3"},
        {"0,5,5\n1,5,5\n2,5,5\n3,5,5\n", "column 1 may be a voltage or the row's number"},
        {"a,b,c\n(1),2,3\n(1),(2),(3)\n4,5,6\n7,8,9\n", "row 2, column 1 (a): '(1)' is not"},
        {"a,b,c\n1,,3\nx,y,z\n4,5,6\n7,8,9\n", "row 2, column 2 (b): the cell is empty"},
        {"250.000;0;1\n", "may have a decimal mark or"},
        {"just words\n", "no row of numbers"},
    };
    mv_error error;
    mv_table *none;
    for (size_t i = 0; i < G_N_ELEMENTS(named_cases); i++) {
        g_autofree char *text = g_strconcat("x0,x1,target\n", named_cases[i][0], NULL);
        assert_refused(read_text(text, names, &none, &error), named_cases[i][1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(file_cases); i++) {
        assert_refused(read_text(file_cases[i][0], names, &none, &error), file_cases[i][1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bare_cases); i++) {
        assert_refused(read_text(bare_cases[i][0], NULL, &none, &error), bare_cases[i][1]);
    }
    assert_refused(mv_table_open(test_file("wide.txt",
                                           "\xFF\xFE"
                                           "1\0",
                                           4),
                                 &none, &error),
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
        g_autoptr(mv_table) table = NULL, again = NULL;
        assert_ok(read_text(text->str, names, &table, &error));
        assert_int_equal(table->rows, rows);
        assert_memory_equal(table->cells, cells, rows * 3 * sizeof(double));
        const double *next = cells;
        assert_ok(mv_table_open(table->path, &again, &error));
        for (size_t i = 0; i < 3; i++) {
            mv_table_take(again, table->taken[i]);
        }
        assert_ok(mv_table_read(again, false, compare_row, &next, &error));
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
    const char *path = save("labelling,gap\n0010,\ntest,x\n0100,2.5\n0110,1");
    assert_ok(mv_table_scan_log(path, wanted, describe_row, rows, &error));
    assert_string_equal(rows->str, "0010=nan test=nan 0100=2.5 ");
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
        const mv_status status = read_text(text->str, trial % 2 ? names : NULL, &table, &error);
        if (status != MV_OK) {
            assert_refused(status, "mesures d'été.csv");
            continue;
        }
        assert_true(table->rows > 0 && table->columns > 0);
        for (size_t i = 0; i < table->rows * table->columns; i++) {
            assert_true(isfinite(table->cells[i]) || (trial % 2 && i % 3 == 2));
        }
    }
}

static void reads_the_raw_samples_of_brainspy_smg(void **state) {
    g_autofree char *path = test_reference("brains-py/smg/IO.dat");
    mv_error error;
    g_autoptr(mv_table) table = NULL;
    assert_ok(mv_table_open(path, &table, &error));
    assert_int_equal(table->width, 8);
    assert_string_equal(table->all[7].heading, "Output 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_saved_form_gives_the_clean_table),
        cmocka_unit_test(named_columns_are_picked_from_among_others),
        cmocka_unit_test(a_header_is_optional_for_every_column),
        cmocka_unit_test(numbered_columns_are_taken_by_their_numbers),
        cmocka_unit_test(columns_are_chosen_beyond_doubt_or_not_at_all),
        cmocka_unit_test(units_are_converted_exactly),
        cmocka_unit_test(faults_name_their_place_and_cause),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(random_tables_read_back_exactly),
        cmocka_unit_test(a_log_may_have_gaps_and_be_unfinished),
        cmocka_unit_test(damaged_tables_are_read_or_refused),
        cmocka_unit_test(reads_the_raw_samples_of_brainspy_smg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
