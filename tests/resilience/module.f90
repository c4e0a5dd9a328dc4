! The module garray, with one spare, after rank 1 has died.
program survivors
  use, intrinsic :: iso_c_binding
  use garray
  implicit none
  interface
    subroutine raise(signal) bind(c)
      import
      integer(c_int), value :: signal
    end subroutine
  end interface
  type(global_array) :: a(1)
  real(c_double) :: values(7, 5)
  integer :: stat, step, ranks

  call garray_start_resilient(spares=1, stat=stat)
  if (stat == 0) then
    call garray_create(a(1), [7, 5])
    call garray_fill(a(1), 3)
    call garray_snapshot(a, 12)
    call garray_fill(a(1), 4)
    call garray_sync(stat=stat)
    if (garray_rank() == 1) call raise(9_c_int)
    call garray_sync(stat=stat)
    if (any(garray_dead_ranks() /= 1) .or. size(garray_dead_ranks()) /= 1) error stop 'FAILED: dead'
  end if
  if (stat /= garray_err_rank_failed) error stop 'FAILED: the status'
  call garray_recover(a, step)
  call garray_get(a(1), values)
  if (step /= 12 .or. any(values /= 3)) error stop 'FAILED: the values'
  ranks = garray_size()
  call garray_stop()
  print '(a, i0, a)', 'passed on ', ranks, ' ranks'
end program
