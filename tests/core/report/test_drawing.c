#include "tests/support/support.h"

#include "core/report/drawing/chart.h"
#include "core/report/drawing/contour.h"

static void numbers_read_well(void **state) {
    assert_string_equal(mv_say_real(-0.123456).text, "−0.1235");
    assert_string_equal(mv_say_real(12345.6).text, "12346");
    assert_string_equal(mv_say_fixed(-0.0001, 2).text, "0.00");
    assert_string_equal(mv_say_count(1234567).text, "1,234,567");
    assert_string_equal(mv_say_percent(0.99999).text, "99.9%");
    assert_string_equal(mv_say_percent(1).text, "100%");
    assert_string_equal(mv_say_percent(13.0 / 65534).text, "0.02%");
    assert_string_equal(mv_say_real(-2.5e-9).text, "−2.5×10⁻⁹");
    assert_string_equal(mv_say_counted(1, "cell").text, "1 cell");
    assert_string_equal(mv_say_seconds(0.0123).text, "12\u00A0ms");
    assert_string_equal(mv_say_seconds(5400).text, "90.0\u00A0min");
    assert_string_equal(mv_say_power(-12).text, "10⁻¹²");
    assert_string_equal(mv_say_current(NAN).text, "–");
    assert_string_equal(mv_say_shortened("échantillon-17", 7).text, "éch…-17");
}

static void any_bytes_stay_text(void **state) {
    mv_random random = test_random("escaping");
    for (size_t trial = 0; trial < 500; trial++) {
        char bytes[12] = {0};
        for (size_t i = 0; i + 1 < sizeof bytes; i++) {
            bytes[i] = (char)(1 + mv_random_below(&random, trial % 2 ? 255 : '>'));
        }
        g_autoptr(GString) markup = g_string_new(NULL);
        mv_append_escaped(markup, bytes);
        assert_true(g_utf8_validate(markup->str, -1, NULL));
        assert_null(strpbrk(markup->str, "<>\"'\x01\x1b"));
        assert_null(strstr(markup->str, "&#x1"));
    }
}

static double any_number(mv_random *random) {
    return mv_random_normal(random) * pow(10, mv_random_between(random, -12, 12));
}

static void an_axis_holds_its_values_and_has_distinct_ticks(void **state) {
    mv_random random = test_random("axes");
    for (size_t trial = 0; trial < 5000; trial++) {
        mv_axis axis = {.range = MV_EMPTY_RANGE, .whole = trial % 2, .logarithmic = trial % 3 == 0};
        double values[2] = {any_number(&random)};
        values[1] = values[0] + (trial % 5 ? any_number(&random) : 0);
        for (size_t i = 0; i < 2; i++) {
            values[i] = axis.whole ? round(fabs(values[i])) : values[i];
            mv_range_include(&axis.range, values[i]);
        }
        mv_axis_fit(&axis, 0, 100);
        assert_close(mv_axis_place(&axis, values[0]), 50, 50);
        assert_close(mv_axis_place(&axis, values[1]), 50, 50);
        assert_in_range(axis.tick_count, axis.whole ? 1 : 2, 10);
        for (size_t i = 0; i < axis.tick_count; i++) {
            assert_close(mv_axis_place(&axis, axis.ticks[i].value), 50, 50.01);
            assert_in_range(g_utf8_strlen(axis.ticks[i].label.text, -1), 1, 7);
            if (i > 0) {
                assert_string_not_equal(axis.ticks[i].label.text, axis.ticks[i - 1].label.text);
            }
        }
    }
}

static void an_outline_keeps_its_ends_and_spikes(void **state) {
    enum { LENGTH = 1000000, PEAK = 654321, DIP = 654400 };
    mv_random random = test_random("outline");
    mv_series series = mv_series_start(MV_KEEP_OUTLINE);
    for (size_t i = 0; i < LENGTH; i++) {
        mv_series_add(&series, (double)i,
                      i == PEAK  ? 9
                      : i == DIP ? -9
                                 : mv_random_uniform(&random));
    }
    mv_series_add(&series, LENGTH, NAN);
    mv_series_finish(&series);
    const mv_xy *kept = (const mv_xy *)series.points->data;
    size_t spikes = 0;
    for (size_t i = 1; i < series.points->len; i++) {
        assert_true(kept[i].x > kept[i - 1].x);
        spikes += fabs(kept[i].y) == 9;
    }
    assert_int_equal(spikes, 2);
    assert_true(kept[0].x == 0 && kept[series.points->len - 1].x == LENGTH - 1);
    assert_in_range(series.points->len, 1000, 3000);
    mv_series_clear(&series);
}

static void a_sample_is_bounded_and_even(void **state) {
    mv_series series = mv_series_start(MV_KEEP_SAMPLE);
    for (size_t i = 0; i < 100000; i++) {
        mv_series_add(&series, (double)i / 100000, (double)(i % 2));
    }
    assert_int_equal(series.points->len, MV_SAMPLE_SIZE);
    mv_xy sum = {0};
    for (size_t i = 0; i < MV_SAMPLE_SIZE; i++) {
        const mv_xy point = g_array_index(series.points, mv_xy, i);
        sum = (mv_xy){sum.x + point.x, sum.y + point.y};
    }
    assert_close(sum.x / MV_SAMPLE_SIZE, 0.5, 0.05);
    assert_close(sum.y / MV_SAMPLE_SIZE, 0.5, 0.05);
    mv_series_clear(&series);
}

/* How often the path winds around a point: SVG fills wherever that is not 0. */
static int32_t winding(const char *path, mv_xy point) {
    int32_t turns = 0;
    mv_xy from = {0};
    for (char *rest = (char *)path; *rest;) {
        const char command = *rest;
        mv_xy to = {g_ascii_strtod(rest + 1, &rest), 0};
        to.y = g_ascii_strtod(rest, &rest);
        if (command == 'L' && (from.y <= point.y) != (to.y <= point.y) &&
            from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y) > point.x) {
            turns += to.y > from.y ? 1 : -1;
        }
        from = to;
    }
    return turns;
}

static void a_region_encloses_exactly_the_values_above_its_level(void **state) {
    enum { SIDE = 7, SPACING = 100 };
    mv_random random = test_random("contours");
    for (size_t trial = 0; trial < 200; trial++) {
        double values[SIDE * SIDE];
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            values[i] = mv_random_between(&random, 1, 5) * (mv_random_below(&random, 2) ? 1 : -1);
        }
        const mv_surface surface = {SIDE, SIDE, values, {0, 0}, {6 * SPACING, 6 * SPACING}};
        g_autoptr(GString) path = g_string_new(NULL);
        mv_contour_region(path, &surface, 0);
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            const size_t column = i % SIDE, row = i / SIDE;
            const mv_xy near = {CLAMP((double)column * SPACING, 1, 599),
                                CLAMP((double)row * SPACING, 1, 599)};
            assert_int_equal(winding(path->str, near) != 0, values[i] > 0);
        }
    }
}

static void a_contour_line_lies_where_the_values_cross_it(void **state) {
    const mv_surface ramp = {3, 2, (double[]){0, 1, 2, 0, 1, 2}, {0, 0}, {200, 50}};
    g_autoptr(GString) path = g_string_new(NULL);
    mv_contour_line(path, &ramp, 1.255);
    assert_string_equal(path->str, "M125.5 50L125.5 0");
}

static void a_chart_of_awkward_numbers_has_only_finite_coordinates(void **state) {
    const double awkward[] = {0, -0.0, 1, 5e-324, 1e-200, -1e99, 1e308, INFINITY, NAN};
    mv_random random = test_random("charts");
    for (size_t trial = 0; trial < 500; trial++) {
        double numbers[6];
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
            numbers[i] = awkward[mv_random_below(&random, G_N_ELEMENTS(awkward))];
        }
        g_autoptr(mv_chart) chart = mv_chart_new("x", "y");
        chart->x.logarithmic = chart->y.whole = trial % 2;
        mv_series *series = mv_chart_add(chart, trial % (MV_BAND + 1), MV_BLUE, "z");
        for (size_t i = 0; i < 3; i++) {
            mv_series_add(series, numbers[i], numbers[3 + i]);
        }
        if (trial % 3 == 0) {
            chart->field = mv_field_new(3, 2, (mv_range){0, 1}, (mv_range){0, numbers[0]}, "z");
            chart->field->smooth = trial % 2;
            chart->field->scale.skewed = trial % 4 == 0;
            memcpy(chart->field->values, numbers, sizeof numbers);
        }
        g_autoptr(GString) svg = g_string_new(NULL);
        mv_chart_draw(svg, chart, "name", "title");
        assert_null(strstr(svg->str, "nan"));
        assert_null(strstr(svg->str, "inf"));
        assert_true(g_str_has_suffix(svg->str, "</svg>\n"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_well),
        cmocka_unit_test(any_bytes_stay_text),
        cmocka_unit_test(an_axis_holds_its_values_and_has_distinct_ticks),
        cmocka_unit_test(an_outline_keeps_its_ends_and_spikes),
        cmocka_unit_test(a_sample_is_bounded_and_even),
        cmocka_unit_test(a_region_encloses_exactly_the_values_above_its_level),
        cmocka_unit_test(a_contour_line_lies_where_the_values_cross_it),
        cmocka_unit_test(a_chart_of_awkward_numbers_has_only_finite_coordinates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
