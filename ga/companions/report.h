/* Messages of the companions, which may come before MPI is started. */
#ifndef GA_COMPANIONS_REPORT_H
#define GA_COMPANIONS_REPORT_H

void companion_complain(const char *call, const char *message);
_Noreturn void companion_die(const char *call, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

#endif
