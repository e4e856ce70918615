cmake_minimum_required(VERSION 3.16)
project(application C)

find_package(yoke 0.1 REQUIRED)

add_executable(with_shared first_program.c)
target_link_libraries(with_shared PRIVATE yoke::yoke)

add_executable(with_static first_program.c)
target_link_libraries(with_static PRIVATE yoke::static)

if(yoke_mpi_FOUND)
  add_executable(with_mpi first_program.c)
  target_link_libraries(with_mpi PRIVATE yoke::mpi)
endif()
