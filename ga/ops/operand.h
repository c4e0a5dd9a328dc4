/* An operand is a view, taken as a sequence of elements. An operation pairs element k of each
 * operand's sequence with element k of the others, so their shapes may differ. */
#ifndef GA_OPS_OPERAND_H
#define GA_OPS_OPERAND_H

#include "ga/core/view.h"

typedef view operand;

/* The same elements with the loops in reverse: of a matrix, the transpose. */
operand operand_transposed(operand o);

/* The array's indices of element `position` of the sequence. */
void operand_index(const operand *o, int64_t position, int64_t index[]);

/* Fails unless two patches have the same extent on every axis. */
GRT_STATUS operands_check_shapes(face f, const operand *a, const operand *b);

#endif
