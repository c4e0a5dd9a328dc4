# The C calls that the package uses. None of them can end the job.
from libc.stdint cimport int64_t, uint64_t

cdef extern from "mpi.h" nogil:
    ctypedef struct opaque_comm
    ctypedef opaque_comm *MPI_Comm
    MPI_Comm MPI_COMM_NULL, MPI_COMM_WORLD
    int MPI_Comm_c2f(MPI_Comm)
    MPI_Comm MPI_Comm_f2c(int)
    int MPI_Initialized(int *)
    int MPI_Finalized(int *)
    int MPI_Abort(MPI_Comm, int)

cdef extern from "armci.h" nogil:
    void ARMCI_Cleanup()

cdef extern from "ga-build.h":
    const char *GARRAY_VERSION

cdef extern from "gax.h" nogil:
    enum:
        GAX_ERR_ARGUMENT, GAX_ERR_INDEX, GAX_ERR_TYPE, GAX_ERR_HANDLE, GAX_ERR_STATE
        GAX_ERR_MEMORY, GAX_ERR_MPI, GAX_ERR_MATRIX, GAX_ERR_FILE, GAX_ERR_TIMEOUT
        GAX_BOOL, GAX_INT8, GAX_INT16, GAX_UINT8, GAX_UINT16, GAX_UINT32, GAX_UINT64, GAX_FLOAT16
        C_INT, C_LONG, C_LONGLONG, C_FLOAT, C_DBL, C_LDBL, C_SCPL, C_DCPL, C_LDCPL
        C_CHAR, F_BYTE, F_LOG
        GA_MAX_DIM, GAX_WORLD, GAX_MAX_AGREED

    const char *GAX_Error_message()
    int ARMCIX_Error_errno()

    # gax-groups.h
    ctypedef struct GAX_Group_info:
        int rank, size, nodes
        const int *world_ranks
        MPI_Comm comm

    void ARMCIX_Hold_handlers(int)
    int GAX_Initialize(MPI_Comm)
    int GAX_Terminate()
    int GAX_Inquire_group(int, GAX_Group_info *)
    int GAX_Group_create(int, int, const int *, int *)
    int GAX_Group_from_comm(MPI_Comm, int *)
    int GAX_Group_split(int, int64_t, int *)
    int GAX_Group_destroy(int)
    int GAX_Fence()
    int GAX_Agree(int, int, int64_t *)
    int GAX_Broadcast(int, void *, int64_t, int)
    int GAX_Gather_all(int, const void *, int64_t, void *)
    int GAX_Mutex_create(int, int *)
    int GAX_Mutex_destroy(int)
    int GAX_Mutex_lock(int)
    int GAX_Mutex_unlock(int)

    # gax-arrays.h
    ctypedef struct GAX_Options:
        const char *name
        int like
        const int64_t *chunk
        const int64_t *nblock
        const int64_t *map
        const int64_t *block
        const int64_t *grid
        const int64_t *ghosts
        const int *ranks
        int rank_count, unfilled

    ctypedef struct GAX_Array_info:
        int type, ndim, group, read_only, dealt
        int64_t element_bytes
        int64_t dims[GA_MAX_DIM]
        int64_t ghosts[GA_MAX_DIM]
        int64_t nblock[GA_MAX_DIM]
        const char *name

    ctypedef struct GAX_Block:
        int64_t lo[GA_MAX_DIM]
        int64_t hi[GA_MAX_DIM]
        int64_t strides[GA_MAX_DIM]
        void *data

    ctypedef struct GAX_Memory

    ctypedef struct GAX_Request:
        uint64_t first, last

    ctypedef const int64_t *axes_t "const int64_t *"

    int GAX_Create(int, int, int, axes_t, const GAX_Options *, int *)
    int GAX_Describe(int, int, int, axes_t, const GAX_Options *, int *)
    int GAX_Destroy(int)
    int GAX_Inquire(int, GAX_Array_info *)
    int GAX_Inquire_cuts(int, int, int64_t *)
    int GAX_Locate(int, axes_t, int *)
    int GAX_Same_layout(int, int, int *)
    int GAX_List_blocks(int, int, int64_t, GAX_Block *, int64_t *)
    int GAX_Retain(int, GAX_Memory **)
    void GAX_Release(GAX_Memory *)
    int GAX_Copy(int, const int *, int)
    int GAX_Update_ghosts(int)
    int GAX_Get(int, axes_t, axes_t, axes_t, void *, axes_t, GAX_Request *)
    int GAX_Put(int, axes_t, axes_t, axes_t, const void *, axes_t, GAX_Request *)
    int GAX_Acc(int, axes_t, axes_t, axes_t, const void *, axes_t, const void *, GAX_Request *)
    int GAX_Wait(const GAX_Request *)
    int GAX_Test(const GAX_Request *, int *)
    int GAX_Gather(int, int64_t, const int64_t *, void *)
    int GAX_Scatter(int, int64_t, const int64_t *, const void *)
    int GAX_Scatter_acc(int, int64_t, const int64_t *, const void *, const void *)
    int GAX_Read_inc(int, axes_t, int64_t, int64_t *)

    # gax-linalg.h
    int GAX_Matmul(char, char, const void *, int, int, const void *, int)
    int GAX_Solve(char, int, int, int)
    int GAX_Cholesky(char, int, int)
    int GAX_Inverse(int, int)
    int GAX_Determinant(int, void *)
    int GAX_Log_determinant(int, void *, double *)
    int GAX_Eigh(char, int, int, int64_t, void *, int)
    int GAX_Qr(int, int, int)
    int GAX_Least_squares(int, int, int, double, int64_t *)
    int GAX_Svd(int, int, void *, int)

    # gax-io.h and gax-layout.h
    ctypedef struct GAX_File_info:
        int type, ndim
        int64_t dims[GA_MAX_DIM]

    ctypedef struct GAX_Checkpoint_info:
        int count
        char **names
        GAX_File_info *arrays
        void *state
        int64_t state_bytes

    ctypedef const char *const *names_t "const char *const *"

    int GAX_Save(int, const char *)
    int GAX_Load_into(const char *, int)
    int GAX_Inquire_file(int, const char *, GAX_File_info *)
    int GAX_Checkpoint(const char *, int, names_t, const int *, const void *, int64_t)
    int GAX_Checkpoint_start(const char *, int, names_t, const int *, const void *, int64_t, int *)
    int GAX_Checkpoint_test(int *, int *)
    int GAX_Checkpoint_wait(int *)
    int GAX_Restore_and_inquire(const char *, int, names_t, int *, GAX_Checkpoint_info **)
    int GAX_Inquire_checkpoint(int, const char *, GAX_Checkpoint_info **)
    void GAX_Free_checkpoint_info(GAX_Checkpoint_info *)
    int GAX_Redistribute(int, int)
    int GAX_Rebalance(int, const int *, double)
    int GAX_Rebalance_tiles(int, const int *, axes_t, const double *)
