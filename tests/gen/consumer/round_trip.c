/* Takes a Mesh to the simulated device and back, through generated descriptions. */
#include "mesh_ferry.h"

#include <ferry/sim.h>
#include <stdlib.h>
#include <string.h>

static void expect(int holds, const char *text) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", text);
        abort();
    }
}

#define EXPECT(condition) expect(condition, #condition)

static int is_device_text(const char *text, const char *expected) {
    return ferry_sim_owns(text) && strcmp(text, expected) == 0;
}

static void update_cell(Mesh *mesh, int index) {
    struct Cell *cell = &mesh->cells[index];
    EXPECT(cell->mesh == mesh && cell->neighbours[0] == &mesh->cells[1 - index]);
    EXPECT(cell->neighbours[1] == NULL);
    EXPECT(ferry_sim_owns(cell->corners) && ferry_sim_owns(mesh->weights[index]));
    for (int k = 0; k < mesh->weight_counts[index]; k++) {
        mesh->sums[index] += mesh->weights[index][k] * mesh->points[cell->corners[k]].x;
        mesh->weights[index][k] = -1;
    }
    cell->corners[0] = 99;
}

static void kernel(void *argument) {
    Mesh *mesh = argument;
    EXPECT(ferry_sim_owns(mesh->points) && ferry_sim_owns(mesh->cells));
    EXPECT(ferry_sim_owns(mesh->weights) && ferry_sim_owns(mesh->weight_counts));
    EXPECT(ferry_sim_owns(mesh->sums) && ferry_sim_owns(&mesh->work[3]));
    EXPECT(is_device_text(mesh->blob.bytes, "blob"));
    EXPECT(is_device_text(mesh->labels[0].text, "wing") && mesh->labels[1].number == 7);
    EXPECT(ferry_sim_owns(mesh->notes) && is_device_text(mesh->notes->lines[1], "second"));
    EXPECT(mesh->coarser == NULL && mesh->log == NULL && mesh->print == NULL);
    update_cell(mesh, 0);
    update_cell(mesh, 1);
}

static Notes *make_notes(void) {
    Notes *notes = malloc(sizeof(Notes) + 2 * sizeof(char *));
    if (notes == NULL) {
        abort();
    }
    notes->count = 2;
    notes->lines[0] = "first";
    notes->lines[1] = "second";
    return notes;
}

int main(void) {
    static Mesh coarser;
    Point points[] = {{1, 0, 0}, {10, 0, 0}, {100, 0, 0}};
    int corners[2][3] = {{0, 1}, {2, 1, 0}};
    float first_weights[] = {1, 2};
    float second_weights[] = {3, 4, 5};
    float *weights[] = {first_weights, second_weights};
    int weight_counts[] = {2, 3};
    char blob[] = "blob";
    struct Cell cells[2];
    Mesh mesh = {
        .point_count = 3,
        .points = points,
        .cell_count = 2,
        .cells = cells,
        .weights = weights,
        .weight_counts = weight_counts,
        .blob = {sizeof blob, blob},
        .labels = {{.kind = LABEL_TEXT, .text = "wing"}, {.kind = LABEL_NUMBER, .number = 7}},
        .notes = make_notes(),
        .coarser = &coarser,
        .log = stderr,
        .print = puts,
    };
    cells[0] = (struct Cell){2, corners[0], {&cells[1], NULL}, &mesh};
    cells[1] = (struct Cell){3, corners[1], {&cells[0], NULL}, &mesh};

    ferry_copy *copy = NULL;
    FERRY_MUST(FERRY_UPLOAD(&copy, Mesh, &mesh, 1, NULL));
    FERRY_MUST(ferry_sim_launch(kernel, FERRY_DEVICE(copy, &mesh)));
    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);

    EXPECT(mesh.sums != NULL && mesh.sums[0] == 21 && mesh.sums[1] == 345);
    EXPECT(first_weights[1] == -1 && second_weights[2] == -1);
    EXPECT(corners[0][0] == 0 && corners[1][0] == 2);
    EXPECT(mesh.cells == cells && cells[0].mesh == &mesh && cells[1].neighbours[0] == cells);
    EXPECT(mesh.work == NULL && mesh.coarser == &coarser);
    EXPECT(mesh.log == stderr && mesh.print == puts);
    free(mesh.sums);
    free(mesh.notes);
    return 0;
}
