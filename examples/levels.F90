! The energy levels of a particle in a box, in the classic Fortran style: include files, integer
! handles and explicit leading dimensions. Compile it with the flags of `ga-config --fflags`.
program levels
  implicit none
#include "mafdecls.fh"
#include "global.fh"
  integer, parameter :: n = 200
  double precision, parameter :: pi = acos(-1d0), h = 1d0 / (n + 1)
  double precision :: column(3), energies(n), exact
  integer :: g_h, g_states, g_counter, j, first, last, level

  call ga_initialize()
  if (.not. ga_create(mt_dbl, n, n, 'hamiltonian', 0, 0, g_h)) call ga_error('no memory', 0)
  if (.not. ga_duplicate(g_h, g_states, 'states')) call ga_error('no memory', 0)
  if (.not. ga_create(mt_int, 1, 1, 'counter', 0, 0, g_counter)) call ga_error('no memory', 0)

  ! A shared counter hands each column to whichever rank is free, wherever the column lives.
  column = [-0.5d0, 1d0, -0.5d0] / h**2
  do
    j = ga_read_inc(g_counter, 1, 1, 1) + 1
    if (j > n) exit
    first = max(j - 1, 1)
    last = min(j + 1, n)
    call ga_put(g_h, first, last, j, j, column(first - j + 2), 3)
  end do

  call ga_diag_std(g_h, g_states, energies)

  do level = 1, 4
    exact = (level * pi)**2 / 2
    if (ga_nodeid() == 0) print '(a, i0, a, f9.4, a, f9.4)', &
      'level ', level, ':', energies(level), ' hartree; exact:', exact
    if (abs(energies(level) / exact - 1) > 1d-3) call ga_error('wrong energy', level)
  end do
  call ga_terminate()
end program
