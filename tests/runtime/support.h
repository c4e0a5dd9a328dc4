#ifndef TESTS_RUNTIME_SUPPORT_H
#define TESTS_RUNTIME_SUPPORT_H

#include <ga.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

/* Starts the library with one more setting, which lasts until it stops. */
void start_with(const char *setting, const char *value);

/* All of a file, as text that the caller frees. */
char *read_text(const char *folder, const char *name);

/* A vector of doubles with `each` elements on every rank. */
int even_vector(int64_t each, const char *name);

#endif
