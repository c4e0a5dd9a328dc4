! Diffusion on a periodic grid, with the module garray. Each rank works on its own block through
! a pointer whose bounds are global indices, so the loops read like a serial program's.
!
!   diffusion [FILE.npy]      also saves the last field, for NumPy
program diffusion
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use garray
  implicit none
  integer, parameter :: nx = 96, ny = 64, steps = 200
  real(real64), parameter :: pi = acos(-1d0), rate = 0.2d0
  type(global_array) :: field
  real(real64), pointer :: u(:, :)
  real(real64) :: corner, exact
  integer(int64) :: lo(2), hi(2), i, j
  integer :: step, stat
  character(4096) :: path

  call garray_start()
  call garray_create(field, [nx, ny], name='field', ghosts=[1, 1])
  call garray_access(field, u)
  lo = garray_lbound(field)
  hi = garray_ubound(field)

  do concurrent(i=lo(1):hi(1), j=lo(2):hi(2))
    u(i, j) = cos(2 * pi * i / nx) * cos(2 * pi * j / ny)
  end do

  do step = 1, steps
    call garray_update_ghosts(field)
    associate (i0 => lo(1), i1 => hi(1), j0 => lo(2), j1 => hi(2))
      u(i0:i1, j0:j1) = (1 - 4 * rate) * u(i0:i1, j0:j1) &
                        + rate * (u(i0 - 1:i1 - 1, j0:j1) + u(i0 + 1:i1 + 1, j0:j1) &
                                  + u(i0:i1, j0 - 1:j1 - 1) + u(i0:i1, j0 + 1:j1 + 1))
    end associate
  end do

  ! Any rank can read any element. A single wave keeps its shape, and only fades.
  call garray_sync()
  call garray_get(field, corner, [nx, ny])
  exact = (1 - 4 * rate * (sin(pi / nx)**2 + sin(pi / ny)**2))**steps
  if (garray_rank() == 0) print '(a, f13.10, a, f13.10)', 'amplitude:', corner, '; exact:', exact
  if (abs(corner - exact) > 1d-10) error stop 'wrong amplitude'

  if (command_argument_count() > 0) then
    call get_command_argument(1, path)
    call garray_save(field, path, stat)
    if (stat /= 0) then
      if (garray_rank() == 0) print '(a)', garray_error_message()
      error stop 1
    end if
  end if
  call garray_stop()
end program
