#include "tests/runtime/support.h"

#include <limits.h>

void start_with(const char *setting, const char *value) {
    setenv(setting, value, 1);
    GA_Initialize();
    unsetenv(setting);
}

char *read_text(const char *folder, const char *name) {
    char path[PATH_MAX], *text = NULL;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    CHECK_MSG(file, "can't read %s", path);
    CHECK(getdelim(&text, &(size_t){0}, '\0', file) > 0);
    fclose(file);
    return text;
}

int even_vector(int64_t each, const char *name) {
    int g = NGA_Create64(C_DBL, 1, &(int64_t){each * test_size}, name, NULL);
    CHECK(g != 0);
    return g;
}
