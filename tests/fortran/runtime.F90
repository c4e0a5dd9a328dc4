! Ranks, groups, reductions and locks.
subroutine test_reductions()
  use classic
  implicit none
  integer :: counts(2), total, group
  real :: small(1)
  real(dp) :: values(2)
  complex :: pair(1)
  complex(dp) :: wide(1)
  character(12) :: op = 'absmax'
  total = ranks * (ranks + 1) / 2
  group = ga_pgroup_get_world()

  counts = [me + 1, 1]
  call ga_igop(1, counts, 2, '+')
  call check(all(counts == [total, ranks]), 'ga_igop')
  call ga_pgroup_igop(group, 1, counts, 1, '+')
  call ga_gop(mt_int, counts, 1, '+')
  call ga_pgroup_gop(group, mt_int, counts, 1, '+')
  call check(all(counts == [total * ranks**3, ranks]), 'ga_pgroup_igop and ga_gop')

  values = [-me, 1]
  call ga_dgop(1, values, 2, op)
  call ga_pgroup_dgop(group, 1, values(2), 1, '+')
  call check(all(nint(values) == [ranks - 1, ranks]), 'ga_dgop with a padded operator')

  small = 1
  pair = (1, 2)
  wide = (1, 2)
  call ga_sgop(1, small, 1, '+')
  call ga_pgroup_sgop(group, 1, small, 1, '+')
  call ga_cgop(1, pair, 1, '+')
  call ga_pgroup_cgop(group, 1, pair, 1, '+')
  call ga_zgop(1, wide, 1, '+')
  call ga_pgroup_zgop(group, 1, wide, 1, '+')
  call check(all(nint([small, aimag(pair) / 2, real(aimag(wide) / 2)]) == ranks**2), 'typed gops')

  counts = me
  call ga_brdcst(1, counts(1), storage_size(me) / 8, ranks - 1)
  call ga_pgroup_brdcst(group, 1, counts(2), storage_size(me) / 8, 0)
  call check(all(counts == [ranks - 1, 0]), 'ga_brdcst')
end subroutine

subroutine test_groups()
  use classic
  implicit none
  integer :: half, group, g, list(ranks), k, node, members
  call ga_list_nodeid(list, ranks)
  call check(all(list == [(k, k=0, ranks - 1)]), 'ga_list_nodeid')
  node = ga_cluster_nodeid()
  call check(node < ga_cluster_nnodes() .and. ga_cluster_proc_nodeid(me) == node, 'nodes')
  call check(any([(ga_cluster_procid(node, k), k=0, ga_cluster_nprocs(node) - 1)] == me), 'procid')
  call check(ga_cluster_nprocs(-1) == ga_cluster_nprocs(node), 'the own node')
  call check(ga_cluster_procid(-1, 0) == ga_cluster_procid(node, 0), 'its first rank')

  group = ga_pgroup_self()
  call check(ga_pgroup_destroy(group), 'ga_pgroup_destroy')
  call check(.not. ga_pgroup_destroy(group), 'a group that is gone')

  half = ga_pgroup_split_irreg(ga_pgroup_get_world(), mod(me, 2))
  members = (ranks + 1 - mod(me, 2)) / 2
  call check(ga_pgroup_nodeid(half) == me / 2 .and. ga_pgroup_nnodes(half) == members, 'split')
  call check(ga_pgroup_absolute_id(half, 0) == mod(me, 2), 'ga_pgroup_absolute_id')
  call check(nga_create_config(mt_int, 1, [9], 'on half', [0], half, g), 'nga_create_config')
  call check(ga_get_pgroup(g) == half .and. ga_get_pgroup_size(half) == members, 'ga_get_pgroup')
  call ga_pgroup_set_default(half)
  call check(ga_pgroup_get_default() == half .and. ga_nnodes() == members, 'the default group')
  call ga_pgroup_sync(half)
  call destroy([g])
  call ga_pgroup_set_default(ga_pgroup_get_world())
  call check(ga_pgroup_destroy(half), 'ga_pgroup_destroy')

  group = ga_pgroup_create(list, ranks)
  half = ga_pgroup_split(group, ranks)
  call check(ga_pgroup_nodeid(group) == me .and. ga_pgroup_nnodes(half) == 1, 'ga_pgroup_create')
  call check(ga_pgroup_destroy(half), 'ga_pgroup_destroy')
  half = ga_pgroup_duplicate(group)
  call check(half /= group .and. ga_pgroup_nnodes(half) == ranks, 'ga_pgroup_duplicate')
  call check(ga_pgroup_destroy(half), 'ga_pgroup_destroy')
  call check(ga_pgroup_destroy(group), 'ga_pgroup_destroy')
  group = ga_pgroup_self()
  call check(ga_pgroup_nnodes(group) == 1, 'ga_pgroup_self')
  call check(ga_pgroup_destroy(group), 'ga_pgroup_destroy')
end subroutine

subroutine test_locks()
  use classic
  implicit none
  integer :: g, k
  real(dp) :: total(1)
  g = vector_of([0d0])
  call check(ga_create_mutexes(2), 'ga_create_mutexes')
  do k = 1, 5
    call ga_lock(1)
    call nga_get(g, [1], [1], total, [1])
    call ga_init_fence()
    call nga_put(g, [1], [1], total + 1, [1])
    call ga_fence()
    call ga_unlock(1)
  end do
  call expect_vector(g, [5 * ranks], 'ga_lock')
  call check(ga_destroy_mutexes(), 'ga_destroy_mutexes')
  call ga_msg_sync()
  call ga_ghost_barrier()
  call ga_mask_sync(0, 1)
  call destroy([g])
end subroutine

subroutine test_settings()
  use classic
  implicit none
  integer :: version(3), g, used, left
  real(dp) :: start, first
  real(dp), external :: drand
  start = ga_wtime()
  call ga_version(version(1), version(2), version(3))
  call check(all(version == [5, 9, 2]), 'ga_version')
  call check(ga_initialized() .and. .not. ga_uses_ma(), 'ga_initialized')
  call ga_set_debug(.true.)
  call check(ga_get_debug(), 'ga_set_debug')
  call ga_set_debug(.false.)

  call check(ga_memory_limited() .and. ga_memory_avail() == 50000000, 'ga_initialize_ltd')
  call check(nga_create(mt_dbl, 1, [100 * ranks], 'counted', [0], g), 'nga_create')
  used = ga_inquire_memory()
  call ga_set_memory_limit(60000000)
  left = ga_memory_avail()
  call check(used == 800 .and. left == 60000000 - 800, 'the account of memory')
  call destroy([g])
  call check(.not. ga_create(mt_dbl, 10000, 1000 * ranks, 'too large', 0, 0, g), 'past the limit')

  first = ga_rand(7)
  call check(first >= 0 .and. first < 1 .and. abs(ga_rand(7) - first) > 0, 'ga_rand')
  first = drand(17)
  call check(first >= 0 .and. first < 1 .and. drand(0) /= first, 'drand')
  call check(drand(17) == first, 'drand starts anew')
  call check(ga_wtime() >= start, 'ga_wtime')
end subroutine
