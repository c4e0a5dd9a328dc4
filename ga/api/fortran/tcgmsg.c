/* TCGMSG for Fortran: tcgmsg.h describes the calls. */
#include "ga/api/fortran/fortran.h"
#include "ga/api/messages.h"

EXPORT void pbeginf_(void) { tcg_pbegin(0, NULL); }
EXPORT void pend_(void) { tcg_pend(); }
EXPORT void parerr_(In code) { tcg_error("the program called parerr", *code); }
EXPORT void setdbg_(In on) { tcg_setdbg(*on); }

EXPORT Integer nodeid_(void) { return (Integer)tcg_nodeid(); }
EXPORT Integer nnodes_(void) { return (Integer)tcg_nnodes(); }

EXPORT void snd_(In type, void *buffer, In bytes, In node, In sync) {
    tcg_snd(*type, buffer, *bytes, *node, *sync);
}

EXPORT void rcv_(In type, void *buffer, In bytes, Integer *length, In node, Integer *from,
                 In sync) {
    long received, source;
    tcg_rcv(*type, buffer, *bytes, &received, *node, &source, *sync);
    *length = (Integer)received;
    *from = (Integer)source;
}

EXPORT void waitcom_(In node) { tcg_waitcom(*node); }
EXPORT Integer probe_(In type, In node) { return (Integer)tcg_probe(*type, *node); }

EXPORT void synch_(UNUSED In type) { tcg_synch(0); }

EXPORT void brdcst_(UNUSED In type, void *buffer, In bytes, In root) {
    tcg_brdcst(0, buffer, *bytes, *root);
}

EXPORT void dgop_(UNUSED In type, double *values, In count, const char *op, size_t length) {
    CLASSIC(tcgmsg_reduce(GRT_DOUBLE, values, *count, C_STRING(op, length)));
}

EXPORT void igop_(UNUSED In type, Integer *values, In count, const char *op, size_t length) {
    grt_type number = sizeof(Integer) == sizeof(int64_t) ? GRT_INT64 : GRT_INT32;
    CLASSIC(tcgmsg_reduce(number, values, *count, C_STRING(op, length)));
}

EXPORT Integer nxtval_(In nodes) { return as_integer(__func__, tcg_nxtval(*nodes)); }

EXPORT double tcgtime_(void) { return tcg_time(); }
EXPORT Integer mtime_(void) { return (Integer)tcg_mtime(); }

EXPORT Integer mdtob_(In count) { return as_integer(__func__, tcg_mdtob(*count)); }
EXPORT Integer mdtoi_(In count) { return as_integer(__func__, tcg_mdtoi(*count)); }
EXPORT Integer mitob_(In count) { return as_integer(__func__, tcg_mitob(*count)); }
EXPORT Integer mitod_(In count) { return as_integer(__func__, tcg_mitod(*count)); }
