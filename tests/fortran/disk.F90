! Disk Resident Arrays.
subroutine test_disk_arrays()
  use classic
  implicit none
#include "dra.fh"
  integer :: g, back, d, request, type, rows, columns, ndim, dims(2), pending, way
  real(dp) :: a(m, n), b(m, n)
  character(:), allocatable :: path
  character(40) :: name, file
  path = scratch_name('.dra')
  a = model(m, n)
  g = matrix_of(a)
  back = matrix_of(0 * a)
  call check(dra_init(4, 1d8, 1d9, 1d6) == 0, 'dra_init')
  do way = 1, 2
    if (way == 1) then
      call check(dra_create(mt_dbl, m, n, 'on disk', path, DRA_RW, m, n, d) == 0, 'dra_create')
      call check(dra_write(g, d, request) == 0, 'dra_write')
    else
      call check(ndra_create(mt_dbl, 2, [m, n], 'on disk', path, DRA_RW, [m, n], d) == 0, 'create')
      call check(dra_delete(d) == 0, 'dra_delete')
      call check(ndra_create_config(mt_dbl, 2, [m, n], 'on disk', path, DRA_RW, [m, n], 1, 1, d) &
                 == 0, 'ndra_create_config')
      call check(ndra_write(g, d, request) == 0, 'ndra_write')
    end if
    call check(dra_probe(request, pending) == 0, 'dra_probe')
    call dra_flick()
    call check(dra_wait(request) == 0, 'dra_wait')
    if (way == 1) call check(dra_write_section(.true., g, 1, 2, 2, 4, d, 5, 7, 1, 2, request) == 0, &
                             'dra_write_section')
    if (way == 2) call check(ndra_write_section(.true., g, [1, 2], [2, 4], d, [5, 1], [7, 2], &
                                                request) == 0, 'ndra_write_section')
    call check(dra_wait(request) == 0, 'dra_wait')
    b = a
    b(5:7, 1:2) = transpose(a(1:2, 2:4))

    call check(dra_close(d) == 0, 'dra_close')
    call check(dra_open(path, DRA_R, d) == 0, 'dra_open')
    call check(dra_inquire(d, type, rows, columns, name, file) == 0, 'dra_inquire')
    call check(all([type, rows, columns] == [mt_dbl, m, n]), 'the shape on disk')
    call check(ndra_inquire(d, type, ndim, dims, name, file) == 0, 'ndra_inquire')
    call check(all([type, ndim, dims] == [mt_dbl, 2, m, n]), 'the shape on disk')
    call check(name == 'on disk' .and. file == path, 'the names')
    if (way == 1) call check(dra_read(back, d, request) == 0, 'dra_read')
    if (way == 2) call check(ndra_read(back, d, request) == 0, 'ndra_read')
    call check(dra_wait(request) == 0, 'dra_wait')
    if (way == 1) call check(dra_read_section(.false., back, 1, 3, 4, 5, d, 4, 6, 2, 3, request) &
                             == 0, 'dra_read_section')
    if (way == 2) call check(ndra_read_section(.false., back, [1, 4], [3, 5], d, [4, 2], [6, 3], &
                                               request) == 0, 'ndra_read_section')
    call check(dra_wait(request) == 0, 'dra_wait')
    b(1:3, 4:5) = b(4:6, 2:3)
    call expect(back, b, 'what was read back')
    call check(dra_delete(d) == 0, 'dra_delete')
  end do
  call check(dra_terminate() == 0, 'dra_terminate')
  call destroy([g, back])
end subroutine
