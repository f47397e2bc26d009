# ferry_verify, the report and the picture.
ferry_add_test(inspect_verify SOURCES verify.c LABELS inspect)

# Without position independence a program's data lies among the small integers.
ferry_add_test(inspect_verify_no_pie SOURCES verify.c LABELS inspect)
target_link_options(inspect_verify_no_pie PRIVATE -no-pie)

ferry_add_test(inspect_report SOURCES report.c LABELS inspect)
ferry_add_test(inspect_picture SOURCES picture.c LABELS inspect)
ferry_add_test(inspect_scene SOURCES scene.c LABELS inspect)

find_program(FERRY_DOT dot)
ferry_add_tooling_test(inspect_render NEEDS FERRY_DOT FERRY_PYTHON LABELS inspect
                       COMMAND ${FERRY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/render.py ${FERRY_DOT}
                               $<TARGET_FILE:inspect_picture> $<TARGET_FILE:inspect_scene>)

# Draws the README's picture again.
if(FERRY_DOT)
  add_custom_target(structure_svg
                    COMMAND ${CMAKE_COMMAND} -E env FERRY_BACKEND=sim $<TARGET_FILE:inspect_scene>
                            | ${FERRY_DOT} -Tsvg -o ${PROJECT_SOURCE_DIR}/docs/structure.svg)
endif()
