/* An XYZ file has the number of atoms, a line of comment, then "SYMBOL X Y Z" in angstrom for each
 * atom. */
#include "molecule.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_LINE = 4096, ATOM_FIELDS = 4 };
static const double BOHR_PER_ANGSTROM = 1.889725989;
static const double MAX_COORDINATE = 1e5, MIN_DISTANCE = 0.01; /* angstrom */
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

typedef struct {
    const char *path;
    FILE *file;
    bool failed;
    int line_number, field_count;
    char line[MAX_LINE + 1], *fields[ATOM_FIELDS];
} reader;

/* Reports the first fault only, at the current line if there is one. Returns false. */
__attribute__((format(printf, 2, 3))) static bool refuse(reader *r, const char *format, ...) {
    char message[256];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (r->failed) return false;
    r->failed = true;
    if (r->line_number > 0)
        fprintf(stderr, "scf: %s: line %d: %s\n", r->path, r->line_number, message);
    else
        fprintf(stderr, "scf: %s: %s\n", r->path, message);
    return false;
}

/* A line ends with LF, CRLF or CR. False at the end of the file, or at a fault. */
static bool next_line(reader *r) {
    int length = 0, c;
    r->line_number++;
    while ((c = getc(r->file)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0') return refuse(r, "this is not plain text; save the file as UTF-8 or ASCII");
        if (length == MAX_LINE) return refuse(r, "the line is longer than %d bytes", MAX_LINE);
        r->line[length++] = (char)c;
    }
    r->line[length] = '\0';
    if (c == '\r' && (c = getc(r->file)) != '\n') ungetc(c, r->file);
    if (length > 0 || c != EOF) return true;
    r->line_number = 0;
    return ferror(r->file) ? refuse(r, "%s", strerror(errno)) : false;
}

/* Splits the next line that isn't blank. A # starts a remark. */
static bool next_fields(reader *r) {
    for (r->field_count = 0; r->field_count == 0;) {
        if (!next_line(r)) return false;
        char *text = r->line;
        if (strstr(text, BYTE_ORDER_MARK) == text) text += strlen(BYTE_ORDER_MARK);
        text[strcspn(text, "#")] = '\0';
        for (char *field = strtok(text, " \t"); field; field = strtok(NULL, " \t")) {
            if (r->field_count < ATOM_FIELDS) r->fields[r->field_count] = field;
            r->field_count++;
        }
    }
    return true;
}

static bool read_count(reader *r, int *count) {
    if (!next_fields(r)) return refuse(r, "the file is empty");
    char *end;
    long value = strtol(r->fields[0], &end, 10);
    if (*end || r->field_count == ATOM_FIELDS)
        return refuse(r, "expected the number of atoms, but found '%.40s'", r->fields[0]);
    if (value < 1 || value > MAX_ATOMS)
        return refuse(r, "the atom count is %.40s, but must be 1 to %d", r->fields[0], MAX_ATOMS);
    *count = (int)value;
    return true;
}

/* An element is its atomic number, or its symbol, which may carry a serial number as in H12. */
static int nuclear_charge(const char *name) {
    size_t letters = strcspn(name, "0123456789");
    if (letters == 0) return strcmp(name, "1") == 0 ? 1 : strcmp(name, "2") == 0 ? 2 : 0;
    if (name[letters + strspn(name + letters, "0123456789")] != '\0') return 0;
    return letters <= 2 && strncasecmp(name, "He", letters) == 0 ? (int)letters : 0;
}

static bool parse_coordinate(reader *r, const char *field, double *bohr) {
    char number[MAX_LINE + 1], *end;
    snprintf(number, sizeof number, "%s", field);
    char *fortran_exponent = strpbrk(number, "dD");
    if (fortran_exponent) *fortran_exponent = 'e';
    double angstrom = strtod(number, &end);
    if (*end || isnan(angstrom))
        return refuse(r, "the coordinate '%.40s' is not a number such as -0.7414", field);
    if (fabs(angstrom) > MAX_COORDINATE)
        return refuse(r, "the coordinate %.40s is beyond %g angstrom", field, MAX_COORDINATE);
    *bohr = angstrom * BOHR_PER_ANGSTROM;
    return true;
}

/* A fifth field could as well come before the coordinates as after them, so it is refused unless
 * the comment line of an extended XYZ file says which. */
static bool parse_atom(reader *r, bool extended, atom *a) {
    if (r->field_count < ATOM_FIELDS || (r->field_count > ATOM_FIELDS && !extended))
        return refuse(r, "expected 4 fields, an element and x y z between spaces, but found %d",
                      r->field_count);
    a->charge = nuclear_charge(r->fields[0]);
    if (a->charge == 0)
        return refuse(r, "unknown element '%.40s'; the basis has only H and He", r->fields[0]);
    for (int axis = 0; axis < 3; axis++)
        if (!parse_coordinate(r, r->fields[axis + 1], &a->position[axis])) return false;
    return true;
}

static bool stands_apart(reader *r, const molecule *m, int newest) {
    double least = MIN_DISTANCE * BOHR_PER_ANGSTROM;
    for (int i = 0; i < newest; i++)
        if (distance_squared(m->atoms[i].position, m->atoms[newest].position) < least * least)
            return refuse(r, "atoms %d and %d are less than %g angstrom apart", i + 1, newest + 1,
                          MIN_DISTANCE);
    return true;
}

static bool read_molecule(reader *r, molecule *m) {
    if (!read_count(r, &m->count)) return false;
    bool extended = next_line(r) && strstr(r->line, "Properties=species:S:1:pos:R:3");
    for (int i = 0; i < m->count; i++) {
        if (r->failed || !next_fields(r))
            return refuse(r, "the atom count is %d, but the lines after the comment line hold %d",
                          m->count, i);
        if (!parse_atom(r, extended, &m->atoms[i]) || !stands_apart(r, m, i)) return false;
    }
    if (next_fields(r)) return refuse(r, "the atom count is %d, but more lines follow", m->count);
    if (molecule_electrons(m) % 2 != 0)
        return refuse(r, "an odd number of electrons (%d); restricted Hartree-Fock needs pairs",
                      molecule_electrons(m));
    return !r->failed;
}

bool molecule_read(const char *path, molecule *m) {
    reader r = {.path = path, .file = fopen(path, "r")};
    if (!r.file) return refuse(&r, "%s", strerror(errno));
    bool ok = read_molecule(&r, m);
    fclose(r.file);
    return ok;
}

int molecule_electrons(const molecule *m) {
    int electrons = 0;
    for (int i = 0; i < m->count; i++) electrons += m->atoms[i].charge;
    return electrons;
}

double molecule_repulsion(const molecule *m) {
    double energy = 0;
    for (const atom *a = m->atoms; a < m->atoms + m->count; a++)
        for (const atom *b = m->atoms; b < a; b++)
            energy += a->charge * b->charge / sqrt(distance_squared(a->position, b->position));
    return energy;
}
