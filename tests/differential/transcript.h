/*
 * One program, built on Garray and on Debian's Global Arrays. It writes down what it sees, and the
 * two transcripts must be equal. It avoids the differences that docs/migrating.md lists.
 */
#ifndef TESTS_DIFFERENTIAL_TRANSCRIPT_H
#define TESTS_DIFFERENTIAL_TRANSCRIPT_H

#include <ga.h>

#define INTS(...) ((int[]){__VA_ARGS__})

enum { ROWS = 7, COLUMNS = 11 };

/* These add to the calling rank's transcript. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_ints(const char *what, const int list[], int count);
void say_doubles(const char *what, const double list[], int count);
void say_array(const char *what, int g_a);

#define SAY(expression) say("%s = %.12g\n", #expression, (double)(expression))

/* Gives an array of doubles distinct values, none zero, which depend on `seed`. Collective. */
int numbered(int g_a, int seed);

void transcribe_layouts(void);
void transcribe_transfers(void);
void transcribe_operations(void);
void transcribe_runtime(void);

#endif
