#include "armci/platform/linking.h"

#include <dlfcn.h>
#include <link.h>

typedef bool name_test(const char *name);

/* The value of an entry of an object's dynamic section, or 0. */
static ElfW(Addr) entry_of(const ElfW(Dyn) * entries, int tag) {
    while (entries->d_tag != DT_NULL && entries->d_tag != tag) entries++;
    return entries->d_tag == tag ? entries->d_un.d_ptr : 0;
}

/* Some loaders add the object's base to the addresses in that section, and some don't. */
static const void *table_of(const ElfW(Dyn) * entries, int tag, ElfW(Addr) base) {
    ElfW(Addr) address = entry_of(entries, tag);
    return (const void *)(address && address < base ? base + address : address); // NOLINT
}

/* Every import has a relocation: for the PLT, or for the GOT under -fno-plt. */
static bool object_imports(const ElfW(Dyn) * entries, ElfW(Addr) base, name_test *matches) {
    static const int tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const ElfW(Sym) *symbols = table_of(entries, DT_SYMTAB, base);
    const char *names = table_of(entries, DT_STRTAB, base);
    if (entry_of(entries, DT_PLTREL) == DT_REL) return false; /* no 64-bit Linux has these */
    for (int t = 0; t < 2; t++) {
        const ElfW(Rela) *relocations = table_of(entries, tables[t][0], base);
        size_t count = entry_of(entries, tables[t][1]) / sizeof *relocations;
        for (size_t i = 0; i < count; i++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
            if (symbol->st_shndx == SHN_UNDEF && symbol->st_name &&
                matches(names + symbol->st_name))
                return true;
        }
    }
    return false;
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *matches) {
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        ElfW(Addr) address = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return object_imports((const ElfW(Dyn) *)address, object->dlpi_addr, // NOLINT
                                  *(name_test **)matches);
    }
    return 0;
}

bool linking_imports(name_test *matches) { return dl_iterate_phdr(visit_object, &matches); }

/* Where MPI itself is linked statically, dlsym finds nothing. */
int linking_win_create(void *base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm,
                       MPI_Win *window) {
    int (*create)(void *, MPI_Aint, int, MPI_Info, MPI_Comm, MPI_Win *);
    *(void **)&create = dlsym(RTLD_DEFAULT, "MPI_Win_create");
    return (create ? create : PMPI_Win_create)(base, bytes, unit, info, comm, window);
}

int linking_finalize(void) {
    int (*finalize)(void);
    *(void **)&finalize = dlsym(RTLD_DEFAULT, "MPI_Finalize");
    return (finalize ? finalize : MPI_Finalize)();
}
