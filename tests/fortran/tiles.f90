! The module garray's arrays with an owner for each tile.
program tiles_test
  use checks
  use garray
  implicit none

  call garray_start()
  me = garray_rank()
  ranks = garray_size()
  call test_absent_tiles()
  call test_migration()
  call test_failures()
  call garray_reduce(failures, '+')
  call garray_stop()
  if (failures > 0) error stop 'some checks failed'

contains

  subroutine test_absent_tiles()
    type(global_array) :: a, full
    logical :: mask(2, 3)
    real(dp) :: expected(5, 7), found(5, 7)
    integer :: stat
    mask = reshape([.true., .false., .false., .true., .true., .false.], [2, 3])
    call garray_create_tiled(a, [5, 7], counts=[2, 3], starts=[1, 3, 1, 2, 6], mask=[mask])
    call check(all((garray_owners(a) /= garray_absent) .eqv. [mask]), 'pattern')
    call garray_fill_present(a, 2)
    call garray_scale(a, 3)
    expected = 0
    expected(1:2, 1) = 6
    expected(3:5, 2:5) = 6
    expected(1:2, 6:7) = 6
    call garray_put(a, found(1:2, 1:2), stat=stat)
    call check(stat == garray_err_index, 'put')
    call check(index(garray_error_message(), 'the tile [1:2, 2:5] is absent') > 0, 'message')
    call garray_fill(a, 1, stat)
    call check(stat == garray_err_index, 'fill')
    call garray_get(a, found)
    call check(all(found == expected), 'values')

    call garray_create(full, [5, 7])
    call garray_fill(full, 3)
    call garray_copy(full, a, stat)
    call check(stat == garray_err_index, 'copy')
    call garray_copy_present(full, a)
    call garray_get(a, found)
    call check(all(found == expected / 2), 'present values')
    call garray_destroy(full)
    call garray_destroy(a)
  end subroutine

  subroutine test_migration()
    type(global_array) :: a, b
    type(garray_tile) :: t
    real(dp), pointer :: u(:, :)
    real(dp) :: values(8, 9), before, after
    integer :: i, moved, seen
    values = reshape([(i, i=1, 72)], [8, 9])
    call garray_create_tiled(a, [8, 9], tile=[2, 3], owners=[(0, i=1, 12)], ghosts=[1, 0])
    call garray_create_tiled(b, [8, 9], like=a, mold=0)
    if (me == 0) call garray_put(a, values)
    call garray_migrate([a, b], costs=[(1, i=1, 12)], moved=moved, before=before, after=after)
    call check(moved == 12 - 12 / ranks, 'moved')
    call check(abs(before - ranks) + abs(after - 1) < 1e-9, 'loads')
    call check(all(garray_owners(a) == garray_owners(b)), 'aligned')
    do i = 1, 2
      seen = 0
      do while (garray_next_tile(a, t))
        seen = seen + 1
        call garray_access(a, u, tile=t%number)
        call check(all(lbound(u) == t%lo(:2) - [1, 0] .and. ubound(u) == t%hi(:2) + [1, 0]), &
                   'bounds')
        call check(all(u(t%lo(1):t%hi(1), :) == values(t%lo(1):t%hi(1), t%lo(2):t%hi(2))), 'tile')
        call check(all(u(t%hi(1) + 1, :) == values(mod(int(t%hi(1)), 8) + 1, t%lo(2):t%hi(2))), &
                   'ghosts')
      end do
      call check(seen == 12 / ranks, 'own tiles')
    end do
    call garray_migrate([a, b])
    call garray_destroy(b)
    call garray_destroy(a)
  end subroutine

  subroutine test_failures()
    type(global_array) :: a
    real(dp), pointer :: u(:)
    integer :: stat
    call garray_create_tiled(a, [8], tile=[4], mask=[.true.], stat=stat)
    call check(index(garray_error_message(), 'mask must be 2 logicals') > 0, 'short mask')
    call garray_create_tiled(a, [8], counts=[3], starts=[1, 5], stat=stat)
    call check(stat == garray_err_argument, 'short starts')
    call garray_create_tiled(a, [8], tile=[4], owners=[0, int(garray_absent)])
    call garray_access(a, u, stat, tile=2)
    call check(stat == garray_err_index .and. .not. associated(u), 'absent tile')
    call garray_migrate([a], costs=[1], stat=stat)
    call check(stat == garray_err_argument, 'short costs')
    call garray_destroy(a)
  end subroutine
end program
