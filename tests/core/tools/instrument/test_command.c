/* The virtual instrument's parser of SCPI. */
#include "common/system/text.h"
#include "core/tools/instrument/command.h"
#include "tests/support/support.h"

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
        cmocka_unit_test(any_spelling_of_a_setting_gives_its_channel_and_volts),
        cmocka_unit_test(nonsense_never_gives_an_endless_voltage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
