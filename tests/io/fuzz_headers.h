#ifndef TESTS_IO_FUZZ_HEADERS_H
#define TESTS_IO_FUZZ_HEADERS_H

#include <stddef.h>
#include <stdint.h>

/* Aborts if a parser misbehaves on these bytes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
