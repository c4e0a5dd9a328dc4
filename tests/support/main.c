/* Alone in its file, so that a program with a main of its own can still use the checks. */
#include "tests/support/harness.h"

int main(int argc, char **argv) { return test_main(argc, argv); }
