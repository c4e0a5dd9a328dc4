#ifndef TESTS_COLLECTIVES_SUPPORT_H
#define TESTS_COLLECTIVES_SUPPORT_H

#include <ga.h>
#include <gax.h>

#include "tests/support/harness.h"

#define CHECK_OK(call) CHECK_MSG((call) == 0, "%s failed: %s", #call, GAX_Error_message())

int new_vector(const char *name);

#endif
