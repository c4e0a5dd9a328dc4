/* Disk Resident Arrays for Fortran: dra.h describes the calls. */
#include "dra.h"

#include "ga/api/files.h"
#include "ga/api/fortran/fortran.h"

EXPORT Integer dra_init_(UNUSED In arrays, UNUSED const double *array_size,
                         UNUSED const double *disk_space, const double *memory) {
    CLASSIC(api_dra_init(*memory));
    return 0;
}

EXPORT Integer dra_terminate_(void) { return DRA_Terminate(); }

/* ---- Disk arrays ---- */

EXPORT Integer ndra_create_(In type, In ndim, In dims, const char *name, const char *path, In mode,
                            In typical, Integer *d, size_t name_length, size_t path_length) {
    int made = 0;
    int result = DRA_OPENS(api_dra_create(F, *type, *ndim, dims, C_STRING(name, name_length),
                                          C_STRING(path, path_length), *mode, typical, &made));
    *d = made;
    return result;
}

/* How many files there are, and which ranks write them, follows from the hosts and their disks. */
EXPORT Integer ndra_create_config_(In type, In ndim, In dims, const char *name, const char *path,
                                   In mode, In typical, UNUSED In files, UNUSED In writers,
                                   Integer *d, size_t name_length, size_t path_length) {
    return ndra_create_(type, ndim, dims, name, path, mode, typical, d, name_length, path_length);
}

EXPORT Integer dra_create_(In type, In rows, In columns, const char *name, const char *path,
                           In mode, In typical_rows, In typical_columns, Integer *d,
                           size_t name_length, size_t path_length) {
    Integer dims[] = {*rows, *columns}, typical[] = {*typical_rows, *typical_columns};
    int made = 0;
    int result = DRA_OPENS(api_dra_create(F, *type, 2, dims, C_STRING(name, name_length),
                                          C_STRING(path, path_length), *mode, typical, &made));
    *d = made;
    return result;
}

EXPORT Integer dra_open_(const char *path, In mode, Integer *d, size_t length) {
    int made = 0;
    int result = DRA_OPENS(api_dra_open(C_STRING(path, length), *mode, &made));
    *d = made;
    return result;
}

EXPORT Integer ndra_inquire_(In d, Integer *type, Integer *ndim, Integer *dims, char *name,
                             char *path, size_t name_length, size_t path_length) {
    dra_facts facts;
    CLASSIC(api_dra_inquire(F, *d, &facts, dims));
    *type = fortran_type(facts.type);
    *ndim = facts.ndim;
    write_string(facts.name, name, name_length);
    write_string(facts.filename, path, path_length);
    return 0;
}

static GRT_STATUS check_disk_plane(int64_t d) {
    dra_facts facts;
    GRT_TRY(api_dra_inquire(F, d, &facts, NULL));
    if (facts.ndim <= 2) return 0;
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "disk array '%s' has %d dimensions: use the ndra_ call",
                    facts.name, facts.ndim);
}

EXPORT Integer dra_inquire_(In d, Integer *type, Integer *rows, Integer *columns, char *name,
                            char *path, size_t name_length, size_t path_length) {
    Integer ndim, dims[2] = {1, 1};
    api_insist(__func__, check_disk_plane(*d));
    ndra_inquire_(d, type, &ndim, dims, name, path, name_length, path_length);
    *rows = dims[0];
    *columns = dims[1];
    return 0;
}

EXPORT Integer dra_close_(In d) { return DRA_Close(narrow(*d)); }
EXPORT Integer dra_delete_(In d) { return DRA_Delete(narrow(*d)); }

/* ---- Transfers ---- */

typedef int disk_transfer(bool transposed, api_section global, api_section disk, int *request);

static GRT_STATUS start(disk_transfer *move, bool transposed, api_section global, api_section disk,
                        Integer *request) {
    int made;
    GRT_TRY(move(transposed, global, disk, &made));
    *request = made;
    return 0;
}

#define SECTION(...) ((api_section){F, __VA_ARGS__})

#define TRANSFERS(whole, plane, section, move)                                                     \
    EXPORT Integer whole(In g, In d, Integer *request) {                                           \
        CLASSIC(start(move, false, SECTION(*g, NULL, NULL), SECTION(*d, NULL, NULL), request));    \
        return 0;                                                                                  \
    }                                                                                              \
    EXPORT Integer plane(In transposed, PLANE(g), PLANE(d), Integer *request) {                    \
        api_insist(__func__, check_disk_plane(*d));                                                \
        CLASSIC(                                                                                   \
            start(move, *transposed, SECTION(CORNERS(g)), SECTION(*d, LO(d), HI(d)), request));    \
        return 0;                                                                                  \
    }                                                                                              \
    EXPORT Integer section(In transposed, In g, In glo, In ghi, In d, In dlo, In dhi,              \
                           Integer *request) {                                                     \
        CLASSIC(start(move, *transposed, SECTION(*g, glo, ghi), SECTION(*d, dlo, dhi), request));  \
        return 0;                                                                                  \
    }

TRANSFERS(dra_write_, dra_write_section_, ndra_write_section_, api_dra_write)
TRANSFERS(dra_read_, dra_read_section_, ndra_read_section_, api_dra_read)

EXPORT Integer dra_wait_(In request) {
    CLASSIC(api_dra_wait(*request));
    return 0;
}

EXPORT Integer dra_probe_(In request, Integer *state) {
    int answer;
    CLASSIC(api_dra_probe(*request, &answer));
    *state = answer;
    return 0;
}

EXPORT void dra_flick_(void) { DRA_Flick(); }
EXPORT void dra_print_internals_(In d) { CLASSIC(api_dra_print(F, *d)); }

EXPORT Integer dra_set_debug_(In on) {
    DRA_Set_debug(*on);
    return 0;
}

EXPORT void dra_set_default_config_(In files, In writers) {
    DRA_Set_default_config(narrow(*files), narrow(*writers));
}

/* ---- Other names ---- */

ALSO_NAMED(dra_write_, ndra_write_);
ALSO_NAMED(dra_read_, ndra_read_);
