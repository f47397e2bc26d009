/* What ferry_bench is in a build without CUDA. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    fputs("ferry_bench: the benchmark needs nvcc, from the CUDA toolkit, and this build was "
          "configured without it. ferry_bench_host runs the host's share on the simulated "
          "device.\n",
          stderr);
    return EXIT_FAILURE;
}
