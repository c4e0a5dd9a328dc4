! The include files, inside a module, and whole-array helpers on the classic calls.
module classic
  use checks
  implicit none
#include "mafdecls.fh"
#include "global.fh"
#include "ga-mpi.fh"

contains

  integer function matrix_of(values) result(g)
    real(dp), intent(in) :: values(:, :)
    call check(ga_create(mt_dbl, size(values, 1), size(values, 2), 'matrix', 0, 0, g), 'ga_create')
    call assign(g, values)
  end function

  integer function vector_of(values) result(g)
    real(dp), intent(in) :: values(:)
    call check(nga_create(mt_dbl, 1, [size(values)], 'vector', [0], g), 'nga_create')
    if (me == 0) call nga_put(g, [1], [size(values)], values, [0])
    call ga_sync()
  end function

  subroutine assign(g, values)
    integer, intent(in) :: g
    real(dp), intent(in) :: values(:, :)
    if (ga_nodeid() == 0) call nga_put(g, [1, 1], shape(values), values, shape(values))
    call ga_sync()
  end subroutine

  ! A vector comes back as one column.
  function contents(g)
    integer, intent(in) :: g
    real(dp), allocatable :: contents(:, :)
    integer :: type, ndim, dims(2)
    dims = 1
    call nga_inquire(g, type, ndim, dims)
    allocate (contents(dims(1), dims(2)))
    call ga_sync()
    call nga_get(g, [1, 1], dims, contents, dims)
    call ga_sync()
  end function

  subroutine expect(g, values, what)
    integer, intent(in) :: g
    real(dp), intent(in) :: values(:, :)
    character(*), intent(in) :: what
    call check(near(contents(g), values), what)
  end subroutine

  subroutine expect_vector(g, values, what)
    integer, intent(in) :: g, values(:)
    character(*), intent(in) :: what
    call expect(g, reshape(real(values, dp), [size(values), 1]), what)
  end subroutine

  subroutine destroy(handles)
    integer, intent(in) :: handles(:)
    integer :: k
    do k = 1, size(handles)
      call check(ga_destroy(handles(k)), 'ga_destroy')
    end do
  end subroutine
end module
