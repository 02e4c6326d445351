#include "common/system/peer.h"
#include "tests/support/support.h"
#include <fcntl.h>
#include <unistd.h>

static void lines_arrive_whole_however_they_are_split(void **state) {
    const char *const endings[] = {"\n", "\r\n", " \n\r\n"};
    mv_random random = test_random("lines");
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    g_autoptr(mv_peer) reader = mv_peer_new(ends[0], ends[1]);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < 20000; i++) {
        g_string_append_printf(text, "%zu E-9%s", i, endings[mv_random_below(&random, 3)]);
    }
    size_t received = 0;
    char *line, expected[32];
    for (size_t sent = 0; sent < text->len;) {
        const size_t size = 1 + mv_random_below(&random, 40);
        sent += write(ends[1], text->str + sent, MIN(size, text->len - sent));
        while (mv_peer_read(reader, 0, &line) == MV_LINE_OK) {
            snprintf(expected, sizeof expected, "%zu E-9", received++);
            assert_string_equal(line, expected);
        }
    }
    assert_int_equal(received, 20000);
    assert_int_equal(write(ends[1], "1.2", 3), 3);
    close(ends[1]);
    assert_int_equal(mv_peer_read(reader, mv_deadline_in(60), &line), MV_LINE_CLOSED);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lines_arrive_whole_however_they_are_split)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
