! Collective operations, each against the same statement on a Fortran array.
subroutine test_whole_operations()
  use classic
  implicit none
  integer :: ga, gb, gc, gt, place(2)
  real(dp) :: a(m, n), b(m, n), c(m, n), value
  a = model(m, n) - 300.5d0
  b = 1 + mod(model(m, n), 11d0)
  ga = matrix_of(a)
  gb = matrix_of(b)
  gc = matrix_of(b)
  gt = matrix_of(transpose(b))

  call ga_transpose(ga, gt)
  call expect(gt, transpose(a), 'ga_transpose')
  call ga_fill(gc, 2d0)
  call ga_add_constant(gc, 1d0)
  call ga_dscal(gc, -2d0)
  call expect(gc, 0 * a - 6, 'ga_fill, ga_add_constant and ga_dscal')
  call ga_copy(ga, gc)
  call ga_abs_value(gc)
  call ga_recip(gc)
  call expect(gc, 1 / abs(a), 'ga_copy, ga_abs_value and ga_recip')
  call ga_elem_multiply(ga, gb, gc)
  call expect(gc, a * b, 'ga_elem_multiply')
  call ga_elem_divide(ga, gb, gc)
  call expect(gc, a / b, 'ga_elem_divide')
  call ga_elem_maximum(ga, gb, gc)
  call expect(gc, max(a, b), 'ga_elem_maximum')
  call ga_elem_minimum(ga, gb, gc)
  call expect(gc, min(a, b), 'ga_elem_minimum')
  call ga_add(2d0, ga, -3d0, gb, gc)
  c = 2 * a - 3 * b
  call expect(gc, c, 'ga_add')
  call ga_median(ga, gb, gc, gc)
  call expect(gc, a + b + c - max(a, b, c) - min(a, b, c), 'ga_median')

  call check(abs(ga_ddot(ga, gb) - sum(a * b)) < 1d-9, 'ga_ddot')
  call ga_norm1(ga, value)
  call check(abs(value - sum(abs(a))) < 1d-9, 'ga_norm1')
  call ga_norm_infinity(ga, value)
  call check(abs(value - maxval(abs(a))) < 1d-9, 'ga_norm_infinity')
  call nga_select_elem(ga, 'max', value, place)
  call check(all(place == maxloc(a)) .and. abs(value - maxval(a)) < 1d-9, 'nga_select_elem')
  call ga_randomize(gc, 4d0)
  c = contents(gc)
  call check(all(c >= 0 .and. c <= 4) .and. maxval(c) > minval(c), 'ga_randomize')
  call ga_zero(gc)
  call expect(gc, 0 * a, 'ga_zero')
  call destroy([ga, gb, gc, gt])
end subroutine

subroutine test_patch_operations()
  use classic
  implicit none
  integer, parameter :: alo(2) = [2, 3], ahi(2) = [4, 4], blo(2) = [5, 1], bhi(2) = [7, 2]
  integer, parameter :: clo(2) = [1, 4], chi(2) = [3, 5]
  integer :: ga, gb, gc, k
  real(dp) :: a(m, n), b(m, n), c(m, n), x(3, 2), y(3, 2), z(3, 2)
  character(2) :: label
  a = model(m, n) - 350
  b = 1 + mod(model(m, n), 11d0)
  x = a(2:4, 3:4)
  y = b(5:7, 1:2)
  ga = matrix_of(a)
  gb = matrix_of(b)
  gc = matrix_of(a)
  do k = 1, 18
    c = a
    z = c(1:3, 4:5)
    select case (k)
    case (1); call ga_zero_patch(gc, 1, 3, 4, 5); z = 0
    case (2); call nga_zero_patch(gc, clo, chi); z = 0
    case (3); call ga_fill_patch(gc, 1, 3, 4, 5, 8d0); z = 8
    case (4); call nga_fill_patch(gc, clo, chi, 8d0); z = 8
    case (5); call ga_scale_patch(gc, 1, 3, 4, 5, -2d0); z = -2 * z
    case (6); call nga_scale_patch(gc, clo, chi, -2d0); z = -2 * z
    case (7); call ga_add_constant_patch(gc, clo, chi, 9d0); z = z + 9
    case (8); call ga_recip_patch(gc, clo, chi); z = 1 / z
    case (9); call ga_abs_value_patch(gc, [1, 1], [2, 2]); c(:2, :2) = abs(c(:2, :2))
    case (10); call ga_copy_patch('n', ga, 2, 4, 3, 4, gc, 1, 3, 4, 5); z = x
    case (11); call nga_copy_patch('T', ga, [1, 2], [2, 4], gc, clo, chi); z = transpose(a(:2, 2:4))
    case (12); call ga_add_patch(2d0, ga, 2, 4, 3, 4, 3d0, gb, 5, 7, 1, 2, gc, 1, 3, 4, 5)
      z = 2 * x + 3 * y
    case (13); call nga_add_patch(2d0, ga, alo, ahi, 3d0, gb, blo, bhi, gc, clo, chi)
      z = 2 * x + 3 * y
    case (14); call ga_elem_multiply_patch(ga, alo, ahi, gb, blo, bhi, gc, clo, chi); z = x * y
    case (15); call ga_elem_divide_patch(ga, alo, ahi, gb, blo, bhi, gc, clo, chi); z = x / y
    case (16); call ga_elem_maximum_patch(ga, alo, ahi, gb, blo, bhi, gc, clo, chi); z = max(x, y)
    case (17); call ga_elem_minimum_patch(ga, alo, ahi, gb, blo, bhi, gc, clo, chi); z = min(x, y)
    case (18); call ga_median_patch(ga, alo, ahi, gb, blo, bhi, ga, clo, chi, gc, clo, chi)
      z = x + y + z - max(x, y, z) - min(x, y, z)
    end select
    c(1:3, 4:5) = z
    write (label, '(i2)') k
    call expect(gc, c, 'patch operation '//label)
    call assign(gc, a)
  end do

  call check(abs(ga_ddot_patch(ga, 'n', 2, 4, 3, 4, gb, 'n', 5, 7, 1, 2) - sum(x * y)) < 1d-9, &
             'ga_ddot_patch')
  call check(abs(nga_ddot_patch(ga, 'n', alo, ahi, gb, 't', [1, 1], [2, 3]) &
                 - sum(x * transpose(b(:2, :3)))) < 1d-9, 'nga_ddot_patch')
  call destroy([ga, gb, gc])
end subroutine

! Each type returns its result in its own way.
subroutine test_typed_dots()
  use classic
  implicit none
  integer, parameter :: lo(2) = [1, 1], hi(2) = [3, 2]
  integer :: g
  call check(ga_create(mt_int, m, n, 'integer', 0, 0, g), 'ga_create')
  call ga_fill(g, 3)
  call check(all([ga_idot(g, g), ga_idot_patch(g, 'n', 1, 3, 1, 2, g, 'n', 1, 3, 1, 2), &
                  nga_idot_patch(g, 'n', lo, hi, g, 'n', lo, hi)] == 9 * [m * n, 6, 6]), 'ga_idot')
  call destroy([g])
  call check(ga_create(mt_real, m, n, 'real', 0, 0, g), 'ga_create')
  call ga_fill(g, 3.0)
  call check(all(nint([ga_sdot(g, g), ga_sdot_patch(g, 'n', 1, 3, 1, 2, g, 'n', 1, 3, 1, 2), &
                       nga_sdot_patch(g, 'n', lo, hi, g, 'n', lo, hi)]) == 9 * [m * n, 6, 6]), 'sdot')
  call destroy([g])
  call check(ga_create(mt_scpl, m, n, 'complex', 0, 0, g), 'ga_create')
  call ga_fill(g, (2.0, 1.0))
  call check(all(abs([ga_cdot(g, g), ga_cdot_patch(g, 'n', 1, 3, 1, 2, g, 'n', 1, 3, 1, 2), &
                      nga_cdot_patch(g, 'n', lo, hi, g, 'n', lo, hi)] - (3, 4) * [m * n, 6, 6]) &
                 < 1e-3), 'ga_cdot')
  call destroy([g])
  call check(ga_create(mt_dcpl, m, n, 'double complex', 0, 0, g), 'ga_create')
  call ga_fill(g, (2d0, 1d0))
  call check(all(abs([ga_zdot(g, g), ga_zdot_patch(g, 'n', 1, 3, 1, 2, g, 'n', 1, 3, 1, 2), &
                      nga_zdot_patch(g, 'n', lo, hi, g, 'n', lo, hi)] - (3, 4) * [m * n, 6, 6]) &
                 < 1d-9), 'ga_zdot')
  call destroy([g])
end subroutine

subroutine test_diagonals()
  use classic
  implicit none
  integer :: g, rows, columns, k
  real(dp) :: a(m, n), u(m), v(n), square(n, n)
  a = model(m, n)
  u = [(k, k=1, m)]
  v = [(-2 * k, k=1, n)]
  g = matrix_of(a)
  rows = vector_of(u)
  columns = vector_of(v)
  call ga_scale_rows(g, rows)
  call ga_scale_cols(g, columns)
  call expect(g, a * spread(u, 2, n) * spread(v, 1, m), 'ga_scale_rows and ga_scale_cols')
  call destroy([g])

  square = model(n, n)
  g = matrix_of(square)
  call ga_symmetrize(g)
  call expect(g, (square + transpose(square)) / 2, 'ga_symmetrize')
  call ga_set_diagonal(g, columns)
  call ga_add_diagonal(g, columns)
  call ga_shift_diagonal(g, 1d0)
  call ga_get_diag(g, columns)
  call expect_vector(columns, nint(2 * v + 1), 'the diagonal')
  call ga_zero_diagonal(g)
  call expect(g, (square + transpose(square)) / 2 * (1 - identity(n)), 'ga_zero_diagonal')
  call destroy([g, rows, columns])
end subroutine

subroutine test_steps()
  use classic
  implicit none
  integer :: x, v, low, high
  real(dp) :: steps(3)
  x = vector_of([1d0, 2d0, 3d0, 4d0])
  v = vector_of([-1d0, 1d0, -1d0, 2d0])
  low = vector_of([0d0, 0d0, 0d0, 0d0])
  high = vector_of([8d0, 8d0, 8d0, 8d0])
  call ga_step_max(x, v, steps(1))
  call ga_step_max_patch(x, [2], [4], v, [2], [4], steps(2))
  call check(all(nint(steps(:2)) == [1, 3]), 'ga_step_max')
  call ga_step_bound_info(x, v, low, high, steps(1), steps(2), steps(3))
  call check(all(nint(steps) == [1, 1, 6]), 'ga_step_bound_info')
  call ga_step_bound_info_patch(x, [3], [4], v, [3], [4], low, [3], [4], high, [3], [4], &
                                steps(1), steps(2), steps(3))
  call check(all(nint(steps) == [2, 2, 3]), 'ga_step_bound_info_patch')
  call destroy([x, v, low, high])
end subroutine

subroutine test_sequences()
  use classic
  implicit none
  integer :: source, target, mask, count
  mask = vector_of(1d0 * [1, 0, 1, 0, 0, 1])
  source = vector_of(0d0 * [1, 0, 1, 0, 0, 1])
  target = vector_of(0d0 * [1, 0, 1, 0, 0, 1])
  call ga_patch_enum(source, 2, 6, 10d0, 2d0)
  call expect_vector(source, [0, 10, 12, 14, 16, 18], 'ga_patch_enum')
  call ga_scan_copy(source, target, mask, 3, 6)
  call expect_vector(target, [0, 0, 12, 12, 12, 18], 'ga_scan_copy')
  call ga_scan_add(source, target, mask, 1, 6, 0)
  call expect_vector(target, [0, 10, 12, 26, 42, 18], 'ga_scan_add')
  call ga_pack(source, target, mask, 2, 6, count)
  call expect_vector(target, [12, 18, 12, 26, 42, 18], 'ga_pack')
  call check(count == 2, 'the count of ga_pack')
  call ga_unpack(target, source, mask, 1, 5, count)
  call expect_vector(source, [12, 10, 18, 14, 16, 18], 'ga_unpack')
  call destroy([source, target, mask])
end subroutine
