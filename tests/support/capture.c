/* Captures a stream, and turns an expected MPI_Abort into a jump back to the test. */
#include "tests/support/harness.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

static FILE *captured_stream;
static int original_descriptor;
static char *captured_text;

static _Thread_local jmp_buf after_abort;
static _Thread_local bool abort_is_expected;
static _Thread_local int abort_status;

void test_capture_begin(FILE *stream) {
    CHECK_MSG(!captured_stream, "captures can't be nested");
    fflush(stream);
    int store = memfd_create("captured", 0);
    original_descriptor = dup(fileno(stream));
    CHECK(store >= 0 && original_descriptor >= 0);
    dup2(store, fileno(stream));
    close(store);
    captured_stream = stream;
}

/* Returns whether a capture was running. */
bool test_capture_end(void) {
    if (!captured_stream) return false;
    fflush(captured_stream);
    int descriptor = fileno(captured_stream);
    captured_stream = NULL;

    size_t length = (size_t)lseek(descriptor, 0, SEEK_END);
    free(captured_text);
    captured_text = calloc(length + 1, 1);
    bool complete = captured_text && pread(descriptor, captured_text, length, 0) == (ssize_t)length;
    dup2(original_descriptor, descriptor);
    close(original_descriptor);
    CHECK(complete);
    return true;
}

const char *test_captured(void) { return captured_text; }

jmp_buf *test_fatal_begin(void) {
    test_capture_begin(stderr);
    abort_is_expected = true;
    __lsan_disable(); /* a call that ends the job need not free anything */
    return &after_abort;
}

void test_fatal_end(const char *file, int line, const char *part) {
    __lsan_enable();
    test_capture_end();
    test_check_text(file, line, captured_text, part, false);
    if (abort_status == 0) test_fail(file, line, "the job would have ended with status 0");
}

/* Takes the place of MPI's own, through its profiling interface. */
int MPI_Abort(MPI_Comm comm, int errorcode) {
    if (abort_is_expected) {
        abort_is_expected = false;
        abort_status = errorcode;
        longjmp(after_abort, 1);
    }
    if (test_capture_end()) fputs(captured_text, stderr);
    test_describe_case();
    return PMPI_Abort(comm, errorcode);
}
