# The serial HDF5, if there is one. libga isn't linked with it: it loads the library by this path.

option(GA_USE_HDF5 "Save and load HDF5 files from C and Fortran, if the library is found" ON)
if(NOT GA_USE_HDF5)
  return()
endif()

find_path(GA_HDF5_INCLUDE hdf5.h HINTS ${HDF5_ROOT} ENV HDF5_ROOT
  PATH_SUFFIXES hdf5/serial include DOC "The folder of the serial HDF5's hdf5.h")
find_library(GA_HDF5_LIBRARY NAMES libhdf5_serial.so libhdf5.so HINTS ${HDF5_ROOT} ENV HDF5_ROOT
  PATH_SUFFIXES lib lib64 NAMES_PER_DIR DOC "The serial HDF5, 1.10 or later, as a shared library")
if(GA_HDF5_INCLUDE AND GA_HDF5_LIBRARY)
  # A parallel build may belong to another MPI, and before 1.10 identifiers had 32 bits.
  file(GLOB hdf5_headers ${GA_HDF5_INCLUDE}/H5pub*.h)
  foreach(header IN LISTS hdf5_headers)
    file(STRINGS ${header} unusable
      REGEX "^#define +(H5_HAVE_PARALLEL|H5_VERSION +\"1\\.[0-8]\\.)")
    list(APPEND hdf5_objections ${unusable})
  endforeach()
endif()
if(NOT GA_HDF5_INCLUDE OR NOT GA_HDF5_LIBRARY OR hdf5_objections)
  message(STATUS "Found no serial HDF5 of 1.10 or later; C and Fortran will have no HDF5 files")
  return()
endif()

# The name with one number outlasts updates, and needs no development package.
file(REAL_PATH ${GA_HDF5_LIBRARY} hdf5_path)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" hdf5_path ${hdf5_path})
set_source_files_properties(ga/io/hdf5_file.c ga/io/hdf5_types.c PROPERTIES
  COMPILE_DEFINITIONS GARRAY_HDF5_LIBRARY="${hdf5_path}"
  COMPILE_OPTIONS -isystem${GA_HDF5_INCLUDE})
