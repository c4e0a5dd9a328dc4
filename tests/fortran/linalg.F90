! Products, solvers and eigenproblems, in Fortran's own view of a matrix.
subroutine test_products()
  use classic
  implicit none
  integer :: ga, gb, gc
  real(dp) :: a(m, n), b(m, 4), c(n, 4)
  a = model(m, n)
  b = mod(model(m, 4), 7d0)
  c = model(n, 4)
  ga = matrix_of(a)
  gb = matrix_of(b)
  gc = matrix_of(c)
  call ga_dgemm('T', 'n', n, 4, m, 2d0, ga, gb, 3d0, gc)
  c = 2 * matmul(transpose(a), b) + 3 * c
  call expect(gc, c, 'ga_dgemm')

  ! The 2-D call names a transposed patch by its indices after the transposition.
  call ga_matmul_patch('n', 'n', 1d0, 0d0, ga, 2, 4, 1, 5, gb, 3, 7, 2, 3, gc, 1, 3, 3, 4)
  c(1:3, 3:4) = matmul(a(2:4, :), b(3:7, 2:3))
  call expect(gc, c, 'ga_matmul_patch')
  call ga_matmul_patch('t', 't', 1d0, 1d0, ga, 2, 4, 4, 7, gb, 1, 4, 5, 6, gc, 1, 3, 3, 4)
  c(1:3, 3:4) = c(1:3, 3:4) + matmul(transpose(a(4:7, 2:4)), transpose(b(5:6, :)))
  call expect(gc, c, 'ga_matmul_patch, transposed')
  call nga_matmul_patch('n', 'n', 1d0, 0d0, ga, [2, 1], [4, 5], gb, [3, 2], [7, 3], &
                        gc, [3, 1], [5, 2])
  c(3:5, 1:2) = matmul(a(2:4, :), b(3:7, 2:3))
  call expect(gc, c, 'nga_matmul_patch')
  call nga_matmul_patch('t', 'n', 1d0, 0d0, ga, [2, 1], [4, 5], gb, [3, 2], [7, 3], &
                        gc, [3, 1], [5, 2])
  c(3:5, 1:2) = matmul(transpose(a(1:5, 2:4)), b(3:7, 2:3))
  call expect(gc, c, 'nga_matmul_patch, transposed')
  call destroy([ga, gb, gc])
end subroutine

subroutine test_typed_products()
  use classic
  implicit none
  integer :: g(2), k, types(3)
  real :: small
  complex :: pair
  complex(dp) :: wide
  types = [mt_real, mt_scpl, mt_dcpl]
  do k = 1, 3
    call check(ga_create(types(k), 3, 2, 'a', 0, 0, g(1)), 'ga_create')
    call check(ga_create(types(k), 2, 2, 'c', 0, 0, g(2)), 'ga_create')
    select case (k)
    case (1)
      call ga_fill(g(1), 2.0)
      call ga_sgemm('t', 'n', 2, 2, 3, 0.5, g(1), g(1), 0.0, g(2))
      call ga_get(g(2), 2, 2, 1, 1, small, 1)
    case (2)
      call ga_fill(g(1), (2.0, 1.0))
      call ga_cgemm('t', 'n', 2, 2, 3, (0.0, 1.0), g(1), g(1), (0.0, 0.0), g(2))
      call ga_get(g(2), 2, 2, 1, 1, pair, 1)
    case (3)
      call ga_fill(g(1), (2d0, 1d0))
      call ga_zgemm('c', 'n', 2, 2, 3, (0d0, 1d0), g(1), g(1), (0d0, 0d0), g(2))
      call ga_get(g(2), 2, 2, 1, 1, wide, 1)
    end select
    call destroy(g)
  end do
  call check(abs(small - 6) + abs(pair - (-12, 9)) + abs(wide - (0, 15)) < 1e-4, 'typed products')
end subroutine

subroutine test_solvers()
  use classic
  implicit none
  integer, external :: ga_cholesky, ga_llt_f, ga_llt_i, ga_llt_s
  integer :: ga, gb, way, i, j
  real(dp) :: a(m, m), s(m, m), x(m, 3), factor(m, m)
  s = definite(m)
  a = s + mod(model(m, m), 3d0) / 5
  x = model(m, 3)
  ga = matrix_of(a)
  gb = matrix_of(matmul(a, x))
  call ga_lu_solve('n', ga, gb)
  call expect(gb, x, 'ga_lu_solve')
  call assign(gb, matmul(transpose(a), x))
  call ga_lu_solve_seq('t', ga, gb)
  call expect(gb, x, 'ga_lu_solve_seq')

  do way = 1, 4
    call assign(ga, s)
    call assign(gb, matmul(s, x))
    if (way == 1) call check(ga_llt_solve(ga, gb) == 0, 'ga_llt_solve')
    if (way == 2) call check(ga_solve(ga, gb) == 0, 'ga_solve')
    if (way == 3) call check(ga_llt_f('L', ga, -1) == 0 .and. ga_llt_s('L', ga, gb, -1) == 0, 'L')
    if (way == 4) call check(ga_llt_f('U', ga, -1) == 0 .and. ga_llt_s('U', ga, gb, -1) == 0, 'U')
    call expect(gb, x, 'a positive definite system')
  end do

  call assign(ga, s)
  call check(ga_spd_invert(ga) == 0, 'ga_spd_invert')
  call check(near(matmul(contents(ga), s), identity(m)), 'the inverse')
  do way = 1, 2
    call assign(ga, s)
    call check(ga_cholesky('LU'(way:way), ga) == 0, 'ga_cholesky')
    factor = contents(ga)
    if (way == 2) factor = transpose(factor)
    call check(all([((abs(factor(i, j)) <= 0, i=1, j - 1), j=1, m)]), 'the other triangle')
    call check(near(matmul(factor, transpose(factor)), s), 'the Cholesky factor')
    call check(ga_llt_i('LU'(way:way), ga, -1) == 0, 'ga_llt_i')
    call check(near(matmul(contents(ga), s), identity(m)), 'the inverse from the factor')
  end do
  s(3, 3) = -1
  call assign(ga, s)
  call check(ga_cholesky('L', ga) == 3, 'the first minor that is not positive')
  call destroy([ga, gb])
end subroutine

subroutine test_eigenproblems()
  use classic
  implicit none
  integer :: ga, gs, gv, way, count
  real(dp) :: a(m, m), s(m, m), v(m, m), values(m)
  character(2) :: label
  a = model(m, m) / 100
  a = a * transpose(a) + definite(m)
  ga = matrix_of(a)
  gs = matrix_of(definite(m))
  gv = matrix_of(a)
  do way = 1, 11
    s = merge(definite(m), identity(m), way > 7)
    count = merge(3, m, way == 7)
    values = 0
    call assign(ga, a)
    call assign(gs, s)
    select case (way)
    case (1); call ga_diag_std(ga, gv, values)
    case (2); call ga_diag_std_seq(ga, gv, values)
    case (3); call ga_pdsyev(ga, gv, values, 0)
    case (4); call ga_pdsyevd(ga, gv, values, 0)
    case (5); call ga_pdsyevx(ga, gv, values, 0)
    case (6, 7); call ga_pdsyevr(ga, gv, values, 0, mod(count, m))
    case (8); call ga_diag(ga, gs, gv, values)
    case (9); call ga_diag_seq(ga, gs, gv, values)
    case (10); call ga_diag_reuse(0, ga, gs, gv, values)
    case (11); call ga_pdsygv(ga, gs, gv, values)
    end select
    v = contents(gv)
    write (label, '(i2)') way
    associate (x => v(:, :count), lambda => values(:count))
      call check(near(matmul(a, x), matmul(s, x) * spread(lambda, 1, m)), 'residual '//label)
      call check(near(matmul(transpose(x), matmul(s, x)), identity(count)), 'norms '//label)
      call check(all(lambda(2:) >= lambda(:count - 1)), 'order '//label)
    end associate
  end do
  call slexit()
  call destroy([ga, gs, gv])
end subroutine

! A complex matrix is given as two real arrays: its real part and its imaginary part.
subroutine test_hermitian_eigenproblems()
  use classic
  implicit none
  integer :: ga(2), gv(2), way, count
  real(dp) :: values(m)
  complex(dp) :: a(m, m), v(m, m)
  a = cmplx(definite(m), (model(m, m) - transpose(model(m, m))) / 500, dp)
  do way = 1, 3
    count = merge(3, m, way == 3)
    ga = [matrix_of(real(a)), matrix_of(aimag(a))]
    gv = [matrix_of(identity(m)), matrix_of(identity(m))]
    if (way == 1) call ga_pzheevd(ga, gv, values, 0)
    if (way > 1) call ga_pzheevr(ga, gv, values, 0, mod(count, m))
    v = cmplx(contents(gv(1)), contents(gv(2)), dp)
    associate (x => v(:, :count), lambda => values(:count))
      call check(all(abs(matmul(a, x) - x * spread(lambda, 1, m)) < 1d-9), 'a Hermitian residual')
      call check(near(abs(matmul(conjg(transpose(x)), x)), identity(count)), 'Hermitian norms')
    end associate
    call destroy([ga, gv])
  end do
end subroutine
