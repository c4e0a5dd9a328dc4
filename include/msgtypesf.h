!/* clang-format off */
! Bits that a Fortran program may add to a TCGMSG message type (1 to
! 32767) to say what the message holds.
      integer, parameter :: msgdbl = 65536, msgint = 131072
      integer, parameter :: msgchr = 262144
