! One-sided calls. The last rank writes, and all read.
subroutine test_patches()
  use classic
  implicit none
  integer :: g, way, request
  real(dp) :: a(m, n), piece(6, 3), got(6, 3)
  piece = -model(6, 3)
  do way = 1, 4
    a = model(m, n)
    g = matrix_of(a)
    if (me == ranks - 1) then
      if (way == 1) call ga_put(g, 2, 5, 3, 5, piece, 6)
      if (way == 2) call nga_put(g, [2, 3], [5, 5], piece, [6])
      if (way == 3) call ga_nbput(g, 2, 5, 3, 5, piece, 6, request)
      if (way == 4) call nga_nbput(g, [2, 3], [5, 5], piece, [6], request)
      if (way > 2) call ga_nbwait(request)
    end if
    call ga_sync()
    if (way == 1) call ga_acc(g, 1, 6, 2, 3, piece, 6, 2d0)
    if (way == 2) call nga_acc(g, [1, 2], [6, 3], piece, [6], 2d0)
    if (way == 3) call ga_nbacc(g, 1, 6, 2, 3, piece, 6, 2d0, request)
    if (way == 4) call nga_nbacc(g, [1, 2], [6, 3], piece, [6], 2d0, request)
    if (way > 2) call nga_nbwait(request)
    a(2:5, 3:5) = piece(:4, :)
    a(1:6, 2:3) = a(1:6, 2:3) + 2 * ranks * piece(:, :2)
    call expect(g, a, 'put and accumulate')

    got = 0
    if (way == 1) call ga_get(g, 3, 7, 2, 4, got, 6)
    if (way == 2) call nga_get(g, [3, 2], [7, 4], got, [6])
    if (way == 3) call ga_nbget(g, 3, 7, 2, 4, got, 6, request)
    if (way == 4) call nga_nbget(g, [3, 2], [7, 4], got, [6], request)
    if (way > 2) call check(request /= 0, 'a request is never 0, which programs take for none')
    if (way > 2) call ga_nbwait(request)
    if (way > 2) call check(ga_nbtest(request) == 1, 'ga_nbtest')
    call check(near(got(:5, :), a(3:7, 2:4)) .and. all(nint(got(6, :)) == 0), 'get')
    call destroy([g])
  end do

  g = vector_of([1d0, 2d0, 3d0])
  call ga_get(g, 2, 3, 1, 1, got, 1)
  call check(all(nint(got(:2, 1)) == [2, 3]), 'ga_get of a vector')
  call destroy([g])
end subroutine

subroutine test_strided_and_periodic()
  use classic
  implicit none
  integer :: g
  real(dp) :: a(m, n), piece(3, 2), got(3, 2)
  a = model(m, n)
  piece = -model(3, 2)
  g = matrix_of(a)
  if (me == ranks - 1) then
    call nga_strided_put(g, [1, 2], [7, 4], [3, 2], piece, [3])
    call nga_strided_acc(g, [2, 1], [6, 5], [2, 4], piece, [3], 3d0)
    call nga_periodic_put(g, [0, 3], [2, 3], piece, [3])
  end if
  call ga_sync()
  call nga_periodic_acc(g, [6, 5], [8, 6], piece, [3], 1d0)
  a(1:7:3, 2:4:2) = piece
  a(2:6:2, 1:5:4) = a(2:6:2, 1:5:4) + 3 * piece
  a([7, 1, 2], 3) = piece(:, 1)
  a([6, 7, 1], [5, 1]) = a([6, 7, 1], [5, 1]) + ranks * piece
  call expect(g, a, 'strided and periodic writes')
  call nga_strided_get(g, [1, 1], [5, 4], [2, 3], got, [3])
  call check(near(got, a(1:5:2, 1:4:3)), 'nga_strided_get')
  call nga_periodic_get(g, [-1, 0], [1, 1], got, [3])
  call check(near(got, a([6, 7, 1], [5, 1])), 'nga_periodic_get')
  call destroy([g])
end subroutine

subroutine test_points()
  use classic
  implicit none
  integer :: g, i(3), j(3), points(2, 3), k, tickets(2)
  real(dp) :: a(m, n), values(3), got(3)
  i = [7, 1, 4]
  j = [2, 5, 1]
  points = reshape([(j(k), i(k) / 2 + 1, k=1, 3)], [2, 3])
  values = [-1, -2, -3]
  a = model(m, n)
  g = matrix_of(a)
  call nga_alloc_gatscat_buf(3)
  if (me == ranks - 1) call ga_scatter(g, values, i, j, 3)
  if (me == ranks - 1) call nga_scatter(g, values, points, 3)
  call ga_sync()
  call ga_scatter_acc(g, values, i, j, 3, 2d0)
  call nga_scatter_acc(g, values, points, 3, 3d0)
  do k = 1, 3
    a(i(k), j(k)) = (1 + 2 * ranks) * values(k)
    a(points(1, k), points(2, k)) = (1 + 3 * ranks) * values(k)
  end do
  call expect(g, a, 'scatters')
  call ga_gather(g, got, i, j, 3)
  call check(all(nint(got) == nint((1 + 2 * ranks) * values)), 'ga_gather')
  call nga_gather(g, got, points, 3)
  call check(all(nint(got) == nint((1 + 3 * ranks) * values)), 'nga_gather')
  call nga_free_gatscat_buf()
  call destroy([g])

  call check(ga_create(mt_int, 3, 2, 'counters', 0, 0, g), 'ga_create')
  call ga_zero(g)
  tickets = [ga_read_inc(g, 3, 1, 1), nga_read_inc(g, [1, 2], 10)]
  call ga_igop(1, tickets, 2, '+')
  call check(all(tickets == [1, 10] * ranks * (ranks - 1) / 2), 'ga_read_inc')
  call destroy([g])
end subroutine

subroutine test_fields()
  use classic
  implicit none
  integer :: type, g, request
  real(dp) :: records(3, 4), field(4)
  type = nga_register_type(24)
  call check(nga_create(type, 1, [4], 'records', [0], g), 'an array of a registered type')
  records = model(3, 4)
  if (me == 0) then
    call nga_put(g, [1], [4], records, [1])
    call nga_put_field(g, [2], [3], 8, 8, [-1d0, -2d0], [1])
    field = -3
    call nga_nbput_field(g, [4], [4], 0, 8, field, [1], request)
    call nga_nbwait(request)
  end if
  call ga_sync()
  call nga_get_field(g, [1], [4], 8, 8, field, [1])
  call check(all(nint(field) == [102, -1, -2, 402]), 'nga_get_field')
  call nga_nbget_field(g, [1], [4], 0, 8, field, [1], request)
  call nga_nbwait(request)
  call check(all(nint(field) == [101, 201, 301, -3]), 'nga_nbget_field')
  call destroy([g])
  call check(nga_deregister_type(type) == 0, 'nga_deregister_type')
end subroutine
