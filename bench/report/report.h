/* The tables at the end of a run. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

/* Remarks on the host, the build and the settings. */
void describe_host(void);

/* Call it before measuring, so that a wrong path costs no run. NULL: no TSV. */
void report_open(const char *tsv_path);

void report_write(void);

#endif
