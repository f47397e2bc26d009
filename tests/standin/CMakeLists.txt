# A libcuda.so.1 for tests. Any program runs on it with this folder in LD_LIBRARY_PATH.
set(backends ${PROJECT_SOURCE_DIR}/backends)
add_library(standin SHARED calls.c contexts.c memory.c resources.c streams.c
            ${backends}/sim/blocks.c ${backends}/sim/chunks.c)
target_include_directories(standin PUBLIC ${backends} PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(standin PRIVATE _GNU_SOURCE)
target_link_libraries(standin PRIVATE pthread)
set_target_properties(standin PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET hidden)

# LD_LIBRARY_PATH often leads to the real driver. Unlike a RUNPATH, an RPATH comes before it.
target_link_options(standin INTERFACE LINKER:--disable-new-dtags)

# A program that links the stand-in has it loaded by the time that ferry asks for the driver.
ferry_add_test(standin_transfers SOURCES transfers.c LIBRARIES standin pthread)
set_tests_properties(standin_transfers PROPERTIES ENVIRONMENT
                     "FERRY_BACKEND=cuda;FERRY_THREADS=3;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:standin>")
