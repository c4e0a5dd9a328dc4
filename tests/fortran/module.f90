! The module garray. This program is compiled with each width of INTEGER, on the same library.
program module_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use checks
  use garray
  implicit none
  type(global_array) :: never_made

  interface
    integer(c_int) function checkpoint_in_c(folder, count, names, arrays, state, bytes) &
      bind(c, name='GAX_Checkpoint')
      import
      character(kind=c_char) :: folder(*), state(*)
      integer(c_int), value :: count
      type(c_ptr), value :: names
      integer(c_int) :: arrays(*)
      integer(c_int64_t), value :: bytes
    end function
  end interface

  call garray_start()
  me = garray_rank()
  ranks = garray_size()
  if (command_argument_count() > 0) call garray_fill(never_made, 1)

  call test_transfers()
  call test_types_and_ranks()
  call test_points()
  call test_access()
  call test_access_after_own_writes()
  call test_groups()
  call test_operations()
  call test_dimensions()
  call test_boundaries()
  call test_solvers()
  call test_decompositions()
  call test_files()
  call test_failures()

  call garray_reduce(failures, '+')
  call garray_stop()
  if (failures > 0) error stop 'some checks failed'

contains

  type(global_array) function array_of(values) result(a)
    real(dp), intent(in) :: values(:, :)
    call garray_create(a, shape(values), name='matrix')
    if (me == 0) call garray_put(a, values)
    call garray_sync()
  end function

  function contents(a)
    type(global_array), intent(in) :: a
    real(dp), allocatable :: contents(:, :)
    associate (extents => garray_shape(a))
      allocate (contents(extents(1), extents(2)))
    end associate
    call garray_sync()
    call garray_get(a, contents)
    call garray_sync()
  end function

  subroutine test_dimensions()
    type(global_array) :: a, rows, places
    real(dp) :: x(m, n), running(m, n), sums(m)
    integer :: found(n), j, stat
    x = sin(model(m, n))
    a = array_of(x)
    call garray_create(rows, [m])
    call garray_create(places, [n], mold=0)
    call garray_reduce_along(a, rows, '+', 2)
    call garray_reduce_along(a, places, 'maxloc', dim=1)
    call garray_get(rows, sums)
    call garray_get(places, found)
    call check(all(abs(sums - sum(x, 2)) < 1e-12_dp), 'sums along a dimension')
    call check(all(found == maxloc(x, 1)), 'maxloc along a dimension')
    call garray_scan_along(a, a, 'max', 2)
    do j = 1, n
      running(:, j) = maxval(x(:, :j), 2)
    end do
    call check(all(contents(a) == running), 'a running maximum')
    call garray_reduce_along(a, rows, 'mean', 2, stat)
    call check(stat == garray_err_argument, 'an unknown reduction')
    call garray_scan_along(a, a, '+', 3, stat)
    call check(stat == garray_err_index, 'a dimension that is not there')
    call garray_destroy(a)
    call garray_destroy(rows)
    call garray_destroy(places)
  end subroutine

  subroutine test_boundaries()
    type(global_array) :: a
    real(dp) :: padded(0:m + 1, 0:n + 1)
    real(dp), pointer :: block(:, :)
    padded(1:m, 1:n) = model(m, n)
    call garray_create(a, [m, n], ghosts=[1, 1])
    if (me == 0) call garray_put(a, padded(1:m, 1:n))
    call garray_set_boundary(a, 2, 'reflect')
    call garray_set_boundary(a, 1, 'edge', side='low')
    call garray_set_boundary(a, 1, 'constant', side='high', value=-3)
    padded(1:m, 0) = padded(1:m, 2)
    padded(1:m, n + 1) = padded(1:m, n - 1)
    padded(0, :) = padded(1, :)
    padded(m + 1, :) = -3
    call garray_update_ghosts(a)
    call garray_access(a, block)
    if (size(block) > 0) call check(all(block == padded(lbound(block, 1):ubound(block, 1), &
                                                        lbound(block, 2):ubound(block, 2))), &
                                    'ghost cells at the boundaries')
    call garray_destroy(a)
  end subroutine

  subroutine test_transfers()
    type(global_array) :: a
    type(garray_request) :: request
    real(dp) :: x(m, n), corner
    real(dp), asynchronous :: local(9, 8)
    integer :: layout
    do layout = 1, 2
      if (layout == 1) call garray_create(a, [m, n], chunk=[2, 2])
      if (layout == 2) call garray_create(a, [m, n], block=[2_int64, 3_int64])
      x = 0
      local = model(9, 8)
      if (me == ranks - 1) then
        call garray_put(a, local(1:9:2, 2:4), [2, 1])
        call garray_put(a, local(9:3:-1, 8), [1, 5], request)
        call garray_put(a, local(4, 1:2), [1, 4], request)
        call garray_put(a, local(1:0, :), [1, 1])
        call garray_wait(request)
      end if
      call garray_sync()
      call garray_accumulate(a, local(2:3, 5:1:-2), [6, 3], alpha=-2)
      call garray_accumulate(a, 0.5d0, [1, 1])
      x(2:6, 1:3) = local(1:9:2, 2:4)
      x(:, 5) = local(9:3:-1, 8)
      x(1:2, 4) = local(4, 1:2)
      x(6:7, 3:5) = x(6:7, 3:5) - 2 * ranks * local(2:3, 5:1:-2)
      x(1, 1) = 0.5d0 * ranks
      call check(near(contents(a), x), 'sections are written in place')

      local = 0
      call garray_get(a, local(8:2:-2, 2:8:3), [3, 2], request)
      do while (.not. garray_test(request))
      end do
      call garray_get(a, corner, [m, n])
      call check(near(local(8:2:-2, 2:8:3), x(3:6, 2:4)) .and. count(abs(local) > 0) <= 12, 'get')
      call check(abs(corner - x(m, n)) <= 0, 'get of one element')
      call garray_destroy(a)
    end do
  end subroutine

  subroutine test_types_and_ranks()
    type(global_array) :: a
    integer(int32) :: small(2, 3, 1, 2, 1, 2, 3), small_back(1, 2, 1, 2, 1, 2, 2), k
    integer(int64) :: large(3)
    real(real32) :: single(2, 3, 4)
    complex(real32) :: pair(4)
    complex(real64) :: wide(2, 2), total
    small = reshape([(k, k=1, size(small, kind=int32))], shape(small))
    call garray_create(a, shape(small), mold=0_int32)
    call garray_accumulate(a, small)
    call garray_sync()
    call garray_get(a, small_back, [2, 2, 1, 1, 1, 1, 2])
    call check(all(small_back == ranks * small(2:, 2:, :, :, :, :, 2:)), 'rank 7')
    call garray_destroy(a)

    call garray_create(a, [3], mold=0_int64)
    call garray_fill(a, 2_int64**60 + 1)
    large(1) = garray_read_inc(a, [2]) + garray_read_inc(a, [3], 5)
    call garray_sync()
    call garray_get(a, large)
    call check(all(large - 2_int64**60 == 1 + [0, ranks, 5 * ranks]), 'garray_read_inc')
    call garray_destroy(a)

    call garray_create(a, shape(single), mold=0.0)
    call garray_fill(a, 2.5d0)
    call garray_get(a, single)
    call check(all(abs(single - 2.5) <= 0), 'real32')
    call garray_destroy(a)

    call garray_create(a, [4], mold=(0.0, 0.0))
    call garray_fill(a, (1, 2))
    call garray_scale(a, 3)
    call garray_get(a, pair)
    call check(all(abs(pair - (3, 6)) <= 0), 'complex32')
    call garray_destroy(a)

    wide = (1, 1)
    call garray_create(a, [2, 2], mold=wide(1, 1))
    if (me == 0) call garray_accumulate(a, wide, alpha=(0, 1))
    call garray_dot(a, a, total)
    call check(abs(total - (0, -8)) <= 0, 'complex64')
    call garray_destroy(a)
  end subroutine

  subroutine test_points()
    type(global_array) :: a
    integer :: indices(3, 4)
    real(dp) :: x(m, n), values(4)
    x = model(m, n)
    a = array_of(x)
    indices = reshape([7, 2, 0, 1, 5, 0, 4, 4, 0, 2, 3, 0], [3, 4])
    call garray_gather(a, values(1:3:2), indices(:2, 1:3:2))
    call check(all(nint(values(1:3:2)) == [207, 404]), 'garray_gather')
    call garray_sync()
    if (me == 0) call garray_scatter(a, [1d0, 2d0], int(indices(:2, :2), int64))
    call garray_sync()
    call garray_scatter_accumulate(a, [1d0], indices(:2, 2:2), alpha=10)
    x(7, 2) = 1
    x(1, 5) = 2 + 10 * ranks
    call check(near(contents(a), x), 'garray_scatter')
    call garray_destroy(a)
  end subroutine

  subroutine test_access()
    type(global_array) :: a
    real(dp), pointer :: u(:, :)
    real(dp) :: x(12, 10)
    integer(int64) :: lo(2), hi(2), i, j
    x = model(12, 10)
    call garray_create(a, shape(x), ghosts=[2, 1])
    lo = garray_lbound(a)
    hi = garray_ubound(a, me)
    call check(garray_owner(a, hi) == me, 'garray_owner')
    call garray_access(a, u)
    call check(all(lbound(u) == lo - [2, 1] .and. ubound(u) == hi + [2, 1]), 'global bounds')
    u(lo(1):hi(1), lo(2):hi(2)) = x(lo(1):hi(1), lo(2):hi(2))
    call garray_update_ghosts(a)
    call check(near(u, x([(modulo(i - 1, 12_int64) + 1, i=lo(1) - 2, hi(1) + 2)], &
                         [(modulo(j - 1, 10_int64) + 1, j=lo(2) - 1, hi(2) + 1)])), 'ghost cells')
    call garray_destroy(a)

    call garray_create(a, [m, n], chunk=[m, n])
    call garray_access(a, u)
    call check(size(u) == merge(m * n, 0, me == 0), 'a rank that owns nothing')
    call check(all(garray_ubound(a) < garray_lbound(a)) .eqv. me > 0, 'its bounds')
    call garray_destroy(a)
  end subroutine

  ! On the rma route, an accumulate goes through MPI even to the caller's own block.
  subroutine test_access_after_own_writes()
    type(global_array) :: a
    type(garray_request) :: request
    real(dp), pointer :: u(:, :)
    real(dp), allocatable, asynchronous :: ones(:, :)
    integer :: round
    call garray_create(a, [40, 40])
    call garray_access(a, u)
    allocate (ones(size(u, 1), size(u, 2)), source=1d0)
    do round = 1, 20
      call garray_accumulate(a, ones, garray_lbound(a), request=request)
      call garray_wait(request)
      call garray_access(a, u)
      call check(near(u, round * ones), 'a block shows its owner''s earlier writes')
    end do
    call garray_destroy(a)
  end subroutine

  subroutine test_groups()
    type(garray_group) :: half
    type(global_array) :: a
    integer :: grid(2, 3), last
    real(dp) :: total
    call garray_split(half, mod(me, 2))
    call check(garray_rank(half) == me / 2, 'garray_split')
    call check(garray_comm(half) /= garray_comm(garray_world), 'garray_comm')
    call garray_create(a, [3], group=half)
    call garray_accumulate(a, 1d0, [2])
    call garray_dot(a, a, total)
    call check(nint(total) == garray_size(half)**2, 'an array on a group')
    grid = 1
    call garray_reduce(grid(1, :), '+', half)
    call check(all(grid(1, :) == garray_size(half) .and. grid(2, :) == 1), 'garray_reduce')
    call garray_destroy(a)
    call garray_destroy(half)
    last = me
    call garray_broadcast(last, ranks - 1)
    call check(last == ranks - 1, 'garray_broadcast')
    call garray_fence()
  end subroutine

  subroutine test_operations()
    type(global_array) :: a, b, t, c
    real(dp) :: x(m, n)
    x = model(m, n)
    a = array_of(x)
    call garray_duplicate(b, a, 'copy')
    call garray_copy(a, b)
    call garray_add(a, b, b, beta=-3.0)
    call garray_create(t, [n, m])
    call garray_transpose(b, t)
    call check(near(contents(t), -2 * transpose(x)), 'garray_add and garray_transpose')
    c = array_of(model(n, n))
    call garray_matmul(a, b, c, op_a='t', alpha=2, beta=1)
    call check(near(contents(c), model(n, n) - 4 * matmul(transpose(x), x)), 'garray_matmul')
    call garray_contract('ki,kj->ij', a, b, c, alpha=2)
    call check(near(contents(c), -4 * matmul(transpose(x), x)), 'garray_contract')
    c = array_of(model(n, 2))
    call garray_contract('ij->ji', a, c=c, beta=1, conjugate_a=.true., a_lo=[2, 1], a_hi=[3, n])
    call check(near(contents(c), model(n, 2) + transpose(x(2:3, :))), 'garray_contract of a patch')
    call garray_create_for_contraction(c, 'ik,jk->ji', a, b)
    call garray_contract('ik,jk->ji', a, b, c)
    call check(near(contents(c), -2 * matmul(x, transpose(x))), 'garray_create_for_contraction')
  end subroutine

  subroutine test_solvers()
    type(global_array) :: a, b, x, f
    real(dp) :: values(m, m), determinant
    integer :: rank
    values = definite(m) + mod(model(m, m), 3d0) / 5
    a = array_of(values)
    b = array_of(matmul(values, model(m, 2)))
    call garray_duplicate(x, b)
    call garray_duplicate(f, a)
    call garray_solve(a, b, x)
    call check(near(contents(x), model(m, 2)), 'garray_solve')
    call garray_fill(x, 0)
    call garray_least_squares(a, b, x, rank=rank)
    call check(near(contents(x), model(m, 2)) .and. rank == m, 'garray_least_squares')
    call garray_inverse(a, f)
    call check(near(matmul(contents(f), values), identity(m)), 'garray_inverse')

    call garray_cholesky(array_of(definite(m)), f, 'U')
    values = contents(f)
    call check(near(matmul(transpose(values), values), definite(m)), 'garray_cholesky')
    call garray_cholesky_solve(f, b, x, 'U')
    call check(near(matmul(definite(m), contents(x)), contents(b)), 'garray_cholesky_solve')
    call garray_determinant(array_of(model(2, 2)), determinant)
    call check(abs(determinant + 100) < 1d-6, 'garray_determinant')
  end subroutine

  subroutine test_decompositions()
    type(global_array) :: a, left, right
    real(dp) :: x(m, n), values(n)
    x = sin(model(m, n)**2)
    a = array_of(x)
    call garray_create(left, [m, n])
    call garray_create(right, [n, n])
    call garray_qr(a, left, right)
    call check(near(matmul(contents(left), contents(right)), x), 'garray_qr')
    call garray_svd(a, values, left, right)
    call check(near(matmul(contents(left) * spread(values, 1, m), contents(right)), x), 'svd')
    call garray_eigh(array_of(definite(m)), values, left)
    x = contents(left)
    call check(near(matmul(definite(m), x), x * spread(values, 1, m)), 'garray_eigh')
    call check(near(matmul(transpose(x), x), identity(n)), 'orthonormal eigenvectors')
  end subroutine

  subroutine test_files()
    type(global_array) :: a, loaded, other, old, new
    character(40) :: path
    integer :: step, stat
    integer(int64) :: clock
    call system_clock(clock)
    call garray_broadcast(clock, 0)
    write (path, '(a, i0)') 'scratch-', clock
    a = array_of(model(m, n))
    call garray_save(a, trim(path)//'.npy')
    call garray_load(loaded, trim(path)//'.npy')
    call check(near(contents(loaded), model(m, n)), 'garray_load')
    if (garray_has_hdf5()) call hdf5_files(a, trim(path)//'.h5')

    call garray_create(other, [m, n], name='matrix', block=[2, 2])
    call garray_restore(path, [other], step, stat)
    call check(stat == garray_err_file, 'no checkpoint yet')
    call garray_checkpoint(path, [a], step=12)
    call garray_restore(path, [other], step)
    call check(near(contents(other), model(m, n)) .and. step == 12, 'garray_restore')

    call check(checkpoint_in_c(trim(path)//c_null_char, 1_c_int, c_null_ptr, [a%handle], 'abc', &
                               3_c_int64_t) == 0, 'GAX_Checkpoint')
    call garray_fill(other, 0)
    call garray_restore(path, [other], stat=stat)
    call check(near(contents(other), model(m, n)) .and. stat == 0, 'a checkpoint from C')

    ! A time step swaps two handles. After a restart, each variable has what it had.
    call garray_create(old, [m, n], name='old')
    call garray_create(new, [m, n], name='new')
    call garray_fill(old, 1)
    call garray_fill(new, 2)
    call garray_checkpoint(path, [character(8) :: 'previous', 'current'], [new, old], 13)
    call garray_restore(path, ['current ', 'previous'], [new, old], step=step)
    call check(all(contents(new) == 1) .and. all(contents(old) == 2) .and. step == 13, 'names')
    call garray_checkpoint(path, ['one'], [new, old], stat=stat)
    call refused(stat, garray_err_argument, 'there are 1 names for 2 arrays')
    if (me == 0) call execute_command_line('rm -r '//trim(path)//' '//trim(path)//'.npy')
  end subroutine

  subroutine hdf5_files(a, path)
    type(global_array), intent(in) :: a
    character(*), intent(in) :: path
    type(global_array) :: whole, part
    real(dp) :: x(m, n)
    integer :: stat
    x = model(m, n)
    call garray_save_hdf5(a, path, 'part', lo=[2, 1], hi=[4, 2])
    call garray_load_hdf5(part, path, 'part')
    call check(near(contents(part), x(2:4, 1:2)), 'a patch in an HDF5 file')
    call garray_save_hdf5([part, a], path, ['part ', 'run/a'])
    call garray_load_hdf5(whole, path, 'run/a')
    call garray_load_hdf5(whole, path, 'part', lo=[1, 3], hi=[2, 3], file_lo=[2, 2])
    x(1:2, 3) = x(3:4, 2)
    call check(near(contents(whole), x), 'garray_load_hdf5')
    call garray_load_hdf5(whole, path, 'missing', stat=stat)
    call refused(stat, garray_err_file, 'no such dataset')
    if (me == 0) call execute_command_line('rm '//path)
  end subroutine

  subroutine refused(stat, expected, part)
    integer, intent(in) :: stat
    integer(int32), intent(in) :: expected
    character(*), intent(in) :: part
    call check(stat == expected .and. index(garray_error_message(), part) > 0, &
               'expected "'//part//'" in: '//garray_error_message())
  end subroutine

  subroutine test_failures()
    type(global_array) :: a, b
    real(dp) :: buffer(2, 3), values(2)
    real(dp), pointer :: line(:)
    real :: single(2, 3)
    integer :: stat
    a = array_of(model(m, n))
    call garray_get(a, buffer, [7, 1], stat=stat)
    call refused(stat, garray_err_index, '[7:8, 1:3]')
    call garray_get(a, buffer, [1], stat=stat)
    call refused(stat, garray_err_argument, 'lo has 1')
    call garray_get(a, buffer, [1.0, 1.0], stat=stat)
    call refused(stat, garray_err_argument, 'integers')
    call garray_get(a, single, stat=stat)
    call refused(stat, garray_err_type, 'real(real32)')
    call garray_access(a, line, stat)
    call refused(stat, garray_err_argument, 'rank 1')
    call garray_fill(a, (1, 1), stat)
    call refused(stat, garray_err_type, 'value')
    call garray_svd(a, values, stat=stat)
    call refused(stat, garray_err_argument, '5 values')
    call garray_create(b, [3], mold='text', stat=stat)
    call refused(stat, garray_err_type, 'mold')
    call garray_create(b, [3, 3], ghosts=[1], stat=stat)
    call refused(stat, garray_err_argument, 'ghosts has 1')
    call garray_create(b, [3], mold=0.0)
    call garray_fill(b, 1d300, stat)
    call refused(stat, garray_err_type, 'real(real32)')
    call garray_create(b, [3], mold=(0.0, 0.0))
    call garray_scale(b, (1d0, -1d300), stat)
    call refused(stat, garray_err_type, 'complex(real32)')
    call garray_create(b, [3, 3])
    call garray_inverse(b, b, stat)
    call refused(stat, garray_err_matrix, 'singular')
    call garray_get(a, buffer, stat=stat)
    call check(stat == garray_success, 'a success sets stat')
  end subroutine
end program
