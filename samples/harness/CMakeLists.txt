cmake_minimum_required(VERSION 3.18)
project(lookup CXX)

find_program(CYCLOMETER cyclometer REQUIRED)
find_package(benchmark REQUIRED)

add_executable(lookup lookup.cpp)
target_link_libraries(lookup benchmark::benchmark)

add_custom_target(bench COMMAND ${CYCLOMETER} bench -- $<TARGET_FILE:lookup> VERBATIM)

# The suite finds the program through $BUILD.
set(CHECK ${CMAKE_COMMAND} -E env BUILD=$<TARGET_FILE_DIR:lookup>
    ${CYCLOMETER} check ${CMAKE_CURRENT_SOURCE_DIR}/cyclometer.ini)

enable_testing()
add_test(NAME perf COMMAND ${CHECK})
add_custom_target(perf-update COMMAND ${CHECK} --update DEPENDS lookup VERBATIM)
