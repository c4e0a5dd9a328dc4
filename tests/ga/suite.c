/* Starts the library for the tests of the classic C interface. */
#include <string.h>

#include "tests/ga/helpers.h"

void suite_set_up(void) { GA_Initialize(); }

void suite_tear_down(void) { GA_Terminate(); }

void check_message(const char *statement, const char *const parts[]) {
    const char *message = test_captured();
    test_context("%s", statement);
    char opening[128];
    snprintf(opening, sizeof opening, "garray: rank %d: %.*s: ", test_rank,
             (int)strcspn(statement, "("), statement);
    CHECK_CONTAINS(message, opening);
    CHECK_MSG(strchr(message, '\n') == strrchr(message, '\0') - 1, "not one line: %s", message);
    for (; *parts; parts++) CHECK_CONTAINS(message, *parts);
}
