! MA, TCGMSG, EAF and SF, from fixed form.
      subroutine test_ma()
      use checks
      implicit none
#include "mafdecls.fh"
#include "global.fh"
      integer h(4), room, exponent
      MA_ACCESS_INDEX_TYPE at(4), again
      call check(ma_initialized(), 'ma_initialized')
      call check(ma_sizeof(mt_int, 2, mt_byte) .eq. storage_size(me)/4,
     &     'ma_sizeof')
      call check(ma_set_numalign(6), 'ma_set_numalign')
      call check(ma_get_numalign(exponent), 'ma_get_numalign')
      call check(exponent .eq. 6, 'the alignment')
      call check(.not. ma_set_auto_verify(.true.), 'auto_verify')
      room = ma_inquire_avail(mt_dbl)

      call check(ma_push_get(mt_dcpl, 3, 'z', h(1), at(1)), 'push_get')
      call check(ma_push_stack(mt_byte, 5, 'b', h(2)), 'push_stack')
      call check(ma_get_index(h(2), at(2)), 'ma_get_index')
      call check(ma_alloc_get(mt_int, 9, 'i', h(3), at(3)), 'alloc_get')
      call check(ma_allocate_heap(mt_log, 2, 'l', h(4)), 'allocate')
      call check(ma_get_index(h(4), at(4)), 'ma_get_index')
      call check(ma_get_index(h(1), again), 'ma_get_index')
      call check(again .eq. at(1), 'the same index')

! The guards show whether the first and last elements are where we write.
      call check(ma_free_heap_piece(h(3), 4), 'ma_free_heap_piece')
      dcpl_mb(at(1)) = 1
      dcpl_mb(at(1) + 2) = 1
      byte_mb(at(2)) = 'a'
      byte_mb(at(2) + 4) = 'z'
      int_mb(at(3)) = 1
      int_mb(at(3) + 4) = 1
      log_mb(at(4)) = .true.
      log_mb(at(4) + 1) = .true.
      call check(ma_verify_allocator_stuff(), 'the guards')

      call check(ma_set_error_print(.false.), 'ma_set_error_print')
      call check(.not. ma_pop_stack(h(1)), 'a pop out of order')
      call check(.not. ma_set_error_print(.true.), 'error_print')
      call check(ma_chop_stack(h(1)), 'ma_chop_stack')
      call check(ma_free_heap(h(3)), 'ma_free_heap')
      call check(ma_free_heap(h(4)), 'ma_free_heap')
      call check(ma_inquire_avail(mt_dbl) .eq. room, 'all space back')
      call check(ma_inquire_stack(mt_dbl) / 10000 .eq. 10, 'the stack')
      call check(ma_inquire_heap(mt_dbl) / 10000 .eq. 20, 'the heap')
      end

      subroutine test_tcgmsg()
      use checks
      implicit none
#include "tcgmsg.fh"
#include "msgtypesf.h"
      integer, external :: probe
      integer mine(1), got(2), length, from, left
      double precision total(1)
      left = mod(me + ranks - 1, ranks)
      mine = 50 + me
      call check(nodeid() .eq. me .and. nnodes() .eq. ranks, 'nodeid')
      call snd(3 + msgint, mine, mitob(1), mod(me + 1, ranks), 0)
      do while (probe(3 + msgint, left) .eq. 0)
      end do
      call rcv(3 + msgint, got, mitob(2), length, -1, from, 1)
      call waitcom(-1)
      call check(got(1) .eq. 50 + left .and. from .eq. left .and.
     &     length .eq. mitob(1), 'snd and rcv')

      got = [nxtval(ranks), 1]
      from = nxtval(-ranks)
      call igop(4, got, 2, '+')
      call check(all(got .eq. [ranks*(ranks - 1)/2, ranks]), 'nxtval')
      total = me
      call dgop(5, total, 1, 'max')
      call brdcst(6, mine, mitob(1), 0)
      call synch(7)
      call check(nint(total(1)) .eq. ranks - 1 .and. mine(1) .eq. 50,
     &     'dgop and brdcst')
      call check(mdtob(2) .eq. 16 .and. tcgtime() .gt. 0, 'mdtob')
      end

      subroutine test_files()
      use checks
      implicit none
#include "eaf.fh"
#include "sf.fh"
      integer file, request(1), status, free
      double precision out(2), in(2), length
      character(80) name, text
      write (name, '(a, i0)') scratch_name('.eaf'), me
      out = [1, 2] + me
      call check(eaf_stat(name, free, text) .eq. 0, 'eaf_stat')
      call check(free .gt. 0 .and. len_trim(text) .eq. 3, 'free space')
      call check(eaf_open(name, eaf_rw, file) .eq. 0, 'eaf_open')
      call check(eaf_write(file, 8d0, out, 16) .eq. 0, 'eaf_write')
      call check(eaf_awrite(file, 0d0, out, 8, request(1)) .eq. 0,
     &     'eaf_awrite')
      call check(eaf_probe(request(1), status) .eq. 0, 'eaf_probe')
      call check(eaf_truncate(file, 16d0) .eq. 0, 'eaf_truncate')
      call check(eaf_length(file, length) .eq. 0, 'eaf_length')
      call check(eaf_aread(file, 0d0, in, 16, request(1)) .eq. 0,
     &     'eaf_aread')
      call check(eaf_wait(file, request(1)) .eq. 0, 'eaf_wait')
      call check(all(nint([in, length]) .eq. [me+1, me+1, 16]), 'data')
      status = eaf_read(file, 8d0, in, 16)
      call eaf_errmsg(status, text)
      call check(eaf_eof(status) .and. index(text, 'end of') .gt. 0,
     &     'eaf_eof')
      call check(eaf_close(file) .eq. 0, 'eaf_close')
      call check(eaf_delete(name) .eq. 0, 'eaf_delete')

      name = scratch_name('.sf')
      call check(sf_create_suffix(name, 1d6, 1d6, 1d1, file, 3) .eq. 0,
     &     'sf_create_suffix')
      call check(sf_write(file, 16d0*me, 16d0, out, request(1)) .eq. 0,
     &     'sf_write')
      call check(sf_waitall(request, 1) .eq. 0, 'sf_waitall')
      call check(sf_close(file) .eq. 0, 'sf_close')
      call synch(1)
      call check(sf_open(file) .eq. 0, 'sf_open')
      call check(sf_read(file, 16d0*(ranks - 1), 16d0, in, request(1))
     &     .eq. 0, 'sf_read')
      call check(sf_wait(request(1)) .eq. 0, 'sf_wait')
      call check(all(nint(in) .eq. [0, 1] + ranks), 'shared data')
      call check(sf_destroy(file) .eq. 0, 'sf_destroy')
      end
