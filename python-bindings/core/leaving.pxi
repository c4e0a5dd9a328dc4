# The end of a rank's program, for which no other rank may wait.
#
# A rank that has left takes part in the world's agreements, and so tells the others. It can't wait
# in those of its other groups as well, so each rank has a counter for them, its tally. A member
# that arrives at a call adds 1 to the tally of the member before it, and a rank that leaves adds
# LEFT to its own. Whichever of the two comes second sees the other, and ends the job.

cdef extern from "stdlib.h" nogil:
    int on_exit(void (*)(int, void *) noexcept nogil, void *)

cdef int64_t LEFT = 1LL << 62
cdef int tallies  # an array with an element for each rank; 0 if nobody can wait for another
cdef int64_t arrivals  # of this rank: once they are matched, its tally is the same
cdef int64_t finishes_begun, finishes_ended  # they differ after a time-out


cdef int open_tallies() noexcept nogil:
    cdef GAX_Group_info world
    cdef GAX_Options options
    GAX_Inquire_group(GAX_WORLD, &world)
    cdef int64_t size = world.size
    memset(&options, 0, sizeof(options))
    options.name = "garray's tallies"
    return GAX_Create(GAX_WORLD, C_LONG, 1, &size, &options, &tallies) if size > 1 else 0


def arrive(int64_t before):
    """Announces a blocking call on a group. Tells whether the rank `before` can still make it."""
    global arrivals
    cdef int64_t tally = 0
    if not tallies or forked or in_handler():  # there the call will be refused
        return True
    with nogil:
        GAX_Read_inc(tallies, &before, 1, &tally)
    arrivals += 1
    return tally < LEFT


cdef void close_tally() noexcept nogil:
    global tallies
    cdef GAX_Group_info world
    if not tallies or GAX_Inquire_group(GAX_WORLD, &world):
        return
    cdef int64_t rank = world.rank, tally = 0
    GAX_Read_inc(tallies, &rank, LEFT, &tally)
    tallies = 0
    if tally > arrivals:
        fprintf(stderr, "garray: rank %d ends the job: it has ended its program, but is needed "
                "for a collective call on one of its groups\n", world.rank)
        end_job(1)


cdef void wait_for_all_to_leave() noexcept nogil:
    global finishes_begun, finishes_ended
    cdef int64_t values[AGREED]
    cdef GAX_Step step = GAX_Step(STEP_NAME, 0, NULL, NULL, 0)
    cdef GAX_Group_info world
    if forked or GAX_Inquire_group(GAX_WORLD, &world):
        return
    close_tally()
    while True:
        memset(values, 0, sizeof(values))
        values[<int>LEAVING] = world.rank + 1
        values[<int>FLAGS] = finishes_begun
        if GAX_Agree_on(GAX_WORLD, &step, AGREED, values):
            return
        if not values[<int>STAYING]:
            break
    if finishes_ended < values[<int>FLAGS]:  # one that a rank has begun needs them all
        ARMCIX_Finish(ARMCIX_FOREVER)
        finishes_begun = finishes_ended = values[<int>FLAGS]


cdef void end_process(int status, void *unused) noexcept nogil:
    """Runs after the interpreter has gone: the first moment at which the status is sure."""
    cdef GAX_Group_info world
    if not mpi_running():
        return
    if status == 0:
        wait_for_all_to_leave()
        GAX_Terminate()
    elif GAX_Inquire_group(GAX_WORLD, &world) == 0 and world.size > 1:
        end_job(status)


def leave():
    with nogil:
        wait_for_all_to_leave()
