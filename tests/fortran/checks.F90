! What the Fortran tests share: checks that count failures, and a matrix with known elements.
module checks
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  integer, parameter :: dp = kind(1d0)
  integer, parameter :: m = 7, n = 5 ! unequal, so that exchanged axes show
  integer :: me, ranks, failures = 0

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    write (error_unit, '(a, i0, 2a)') 'FAILED on rank ', me, ': ', what
    failures = failures + 1
  end subroutine

  logical function near(a, b)
    real(dp), intent(in) :: a(:, :), b(:, :)
    near = all(shape(a) == shape(b))
    if (near) near = all(abs(a - b) <= 1d-9 * (1 + abs(b)))
  end function

  function model(rows, columns)
    integer, intent(in) :: rows, columns
    real(dp) :: model(rows, columns)
    integer :: i, j
    model = reshape([((i + 100 * j, i=1, rows), j=1, columns)], [rows, columns])
  end function

  ! Symmetric and positive definite.
  function definite(order)
    integer, intent(in) :: order
    real(dp) :: definite(order, order)
    integer :: i, j
    definite = reshape([((1d0 / (i + j) + merge(i, 0, i == j), i=1, order), j=1, order)], &
                       [order, order])
  end function

  function identity(order)
    integer, intent(in) :: order
    real(dp) :: identity(order, order)
    integer :: i, j
    identity = reshape([((merge(1, 0, i == j), i=1, order), j=1, order)], [order, order])
  end function

  ! A file name that is the same on all ranks, and differs between jobs.
  function scratch_name(suffix) result(name)
    character(*), intent(in) :: suffix
    character(:), allocatable :: name
    character(20) :: digits
    integer(8) :: clock(1)
    call system_clock(clock(1))
    call ga_brdcst(1, clock, 8, 0)
    write (digits, '(i0)') clock
    name = 'scratch-'//trim(digits)//suffix
  end function
end module
