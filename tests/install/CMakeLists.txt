# Built by CI against an installed rankfold.
cmake_minimum_required(VERSION 3.20)
project(client LANGUAGES C)

find_package(rankfold 0.1 REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE rankfold::rankfold)
