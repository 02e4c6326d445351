/* The two parsers of what comes over a wire: lines, and the virtual instrument's SCPI. */
#include "common/system/lines.h"
#include "common/system/text.h"
#include "core/instrument/command.h"
#include "tests/support/support.h"
#include <fcntl.h>
#include <unistd.h>

static void lines_arrive_whole_however_they_are_split(void **state) {
    const char *const endings[] = {"\n", "\r\n", " \n\r\n"};
    mv_random random = test_random("lines");
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    g_autofree mv_line_reader *reader = g_new0(mv_line_reader, 1);
    reader->descriptor = ends[0];
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < 20000; i++) {
        g_string_append_printf(text, "%zu E-9%s", i, endings[mv_random_below(&random, 3)]);
    }
    size_t received = 0;
    char *line, expected[32];
    for (size_t sent = 0; sent < text->len;) {
        const size_t size = 1 + mv_random_below(&random, 40);
        sent += write(ends[1], text->str + sent, MIN(size, text->len - sent));
        while (mv_line_read(reader, 0, &line) == MV_LINE_OK) {
            snprintf(expected, sizeof expected, "%zu E-9", received++);
            assert_string_equal(line, expected);
        }
    }
    assert_int_equal(received, 20000);
    assert_int_equal(write(ends[1], "1.2", 3), 3);
    close(ends[1]);
    assert_int_equal(mv_line_read(reader, mv_deadline_in(60), &line), MV_LINE_CLOSED);
    close(ends[0]);
}

static void any_spelling_of_a_setting_gives_its_channel_and_volts(void **state) {
    const char *const sources[] = {"SOUR", ":source", " Sour"};
    const char *const volts[] = {"VOLT", "voltage", "dc:Volt", "VOLT:LEV:IMMediate:AMPL"};
    mv_random random = test_random("spellings");
    for (size_t round = 0; round < 2000; round++) {
        const size_t channel = mv_random_below(&random, 1025);
        const double number = mv_random_normal(&random) * pow(10, -(double)(round % 12));
        g_autofree char *text =
            g_strdup_printf("%s%zu:%s %s", sources[mv_random_below(&random, 3)], channel,
                            volts[mv_random_below(&random, 4)], mv_format_real(number).text);
        const mv_scpi_command command = mv_scpi_parse(text);
        assert_int_equal(command.verb, MV_SCPI_SET);
        assert_int_equal(command.channel, channel);
        assert_true(command.number == number);
    }
}

static void nonsense_never_gives_an_endless_voltage(void **state) {
    const char *const pieces[] = {"SOUR",  "VOLT", ":", "?", " ",   "9",
                                  "1e999", "(@",   ",", "-", "\xff"};
    mv_random random = test_random("nonsense");
    for (size_t round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (size_t i = mv_random_below(&random, 8); i > 0; i--) {
            g_string_append(text, pieces[mv_random_below(&random, G_N_ELEMENTS(pieces))]);
        }
        const mv_scpi_command command = mv_scpi_parse(text->str);
        assert_true(!isinf(command.number) && command.channel >= -1);
        assert_true(command.verb == MV_SCPI_UNKNOWN || strstr(text->str, "VOLT"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_arrive_whole_however_they_are_split),
        cmocka_unit_test(any_spelling_of_a_setting_gives_its_channel_and_volts),
        cmocka_unit_test(nonsense_never_gives_an_endless_voltage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
