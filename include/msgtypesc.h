/* Bits that a program may add to a TCGMSG message type (1 to 32767) to say what it holds. */
#ifndef GARRAY_MSGTYPESC_H
#define GARRAY_MSGTYPESC_H

#define MSGDBL 65536
#define MSGINT 131072
#define MSGCHR 262144

#endif
