# Finds MPI as the option SIGSWEEP_MPI asks, and sets with_mpi.

set(MPI_CXX_SKIP_MPICXX ON)
string(TOUPPER "${SIGSWEEP_MPI}" mpi_wanted)
# Debian's openmpi-bin has an mpicc even without the headers of libopenmpi-dev. FindMPI would then stop
# with an error of its own, instead of finding nothing. The hints would lead it to another MPI.
find_program(mpicc NAMES ${MPI_C_COMPILER} mpicc NO_CACHE)
set(mpi_hints "${MPI_HOME}$ENV{MPI_HOME}$ENV{I_MPI_ROOT}${MPIEXEC_EXECUTABLE}")
if(mpi_wanted AND mpicc AND NOT mpi_hints)
    execute_process(COMMAND ${mpicc} -E -include mpi.h -x c /dev/null OUTPUT_QUIET
                    RESULT_VARIABLE mpicc_failed ERROR_VARIABLE mpicc_errors)
endif()
if(mpi_wanted AND NOT (mpicc_failed AND mpicc_errors MATCHES "mpi\\.h"))
    find_package(MPI COMPONENTS C)
endif()

if(MPI_C_FOUND)
    set(with_mpi 1)
elseif(mpi_wanted AND NOT mpi_wanted STREQUAL AUTO)
    message(FATAL_ERROR "MPI was not found. On Debian or Ubuntu, install libopenmpi-dev and openmpi-bin. "
                        "Elsewhere, put its mpicc on PATH. With -DSIGSWEEP_MPI=OFF, sigsweep needs no MPI "
                        "and runs only as one rank.")
else()
    set(with_mpi 0)
    message(STATUS "sigsweep: without MPI, for one rank only")
endif()
