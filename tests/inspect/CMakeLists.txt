# ferry_verify, the report and the picture.
ferry_add_test(inspect_verify SOURCES verify.c LABELS inspect)

# Without position independence a program's data lies among the small integers.
ferry_add_test(inspect_verify_no_pie SOURCES verify.c LABELS inspect)
target_link_options(inspect_verify_no_pie PRIVATE -no-pie)
