/* Comparisons, and the report of a failure. */
#include "tests/support/harness.h"

#include <complex.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void test_fail(const char *file, int line, const char *format, ...) {
    if (test_capture_end()) fputs(test_captured(), stderr);
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "%s:%d: rank %d: %s\n", file, line, test_rank, message);
    test_describe_case();
    _Exit(
        EXIT_FAILURE); /* the launcher ends the other ranks, and unlike MPI_Abort loses no output */
}

void test_check_eq(const char *file, int line, const char *what, int64_t actual, int64_t expected) {
    if (actual != expected)
        test_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
}

void test_check_near(const char *file, int line, const char *what, double _Complex actual,
                     double _Complex expected, double tolerance) {
    if (actual == expected || cabs(actual - expected) <= tolerance) return;
    if (cimag(actual) == 0 && cimag(expected) == 0)
        test_fail(file, line, "%s is %.17g, not within %g of %.17g", what, creal(actual), tolerance,
                  creal(expected));
    test_fail(file, line, "%s is %.17g%+.17gi, not within %g of %.17g%+.17gi", what, creal(actual),
              cimag(actual), tolerance, creal(expected), cimag(expected));
}

void test_check_text(const char *file, int line, const char *text, const char *part, bool whole) {
    if (!text) test_fail(file, line, "expected \"%s\", but got NULL", part);
    if (whole ? strcmp(text, part) != 0 : !strstr(text, part))
        test_fail(file, line, "expected \"%s\"%s \"%s\"", part, whole ? ", not" : " in", text);
}
