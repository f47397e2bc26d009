/* Writes the README's picture: a ray tracer's scene. With an argument, it writes the report. */
#include "support/check.h"

enum { MESHES = 1000, MATERIALS = 3, TEXELS = 64 * 64, WIDTH = 640, HEIGHT = 480 };

typedef struct Material {
    const char *name;
    uint32_t *texture;
} Material;

typedef struct Mesh {
    struct Mesh *next;
    Material *material;
    int count;
    float *vertices;
} Mesh;

typedef struct Scene {
    Mesh *meshes;
    Mesh *selected;
    uint32_t *image;
    float *depths;
    FILE *log;
} Scene;

FERRY_DESCRIBE(Material, self) {
    FERRY_STRING(self->name);
    FERRY_ARRAY(self->texture, TEXELS);
}

FERRY_DESCRIBE(Mesh, self) {
    FERRY_OBJECT(Mesh, self->next);
    FERRY_OBJECT(Material, self->material, FERRY_IN);
    FERRY_ARRAY(self->vertices, 3 * self->count);
}

FERRY_DESCRIBE(Scene, self) {
    FERRY_OBJECT(Mesh, self->meshes);
    FERRY_REFERENCE(self->selected);
    FERRY_ARRAY(self->image, WIDTH * HEIGHT, FERRY_OUT);
    FERRY_ARRAY(self->depths, WIDTH * HEIGHT, FERRY_SCRATCH);
    FERRY_HOST_ONLY(self->log);
}

int main(int argc, char **argv) {
    static uint32_t textures[MATERIALS][TEXELS];
    static Material materials[MATERIALS] = {
        {"oak", textures[0]}, {"brass", textures[1]}, {"frosted glass", textures[2]}};
    static Mesh meshes[MESHES];
    (void)argv;
    for (size_t i = 0; i < MESHES; i++) {
        const size_t count = 8 + i % 100;
        meshes[i] = (Mesh){i + 1 < MESHES ? &meshes[i + 1] : NULL, &materials[i % MATERIALS],
                           (int)count, NEW(float, 3 * count)};
    }
    const Scene scene = {meshes, &meshes[17], NULL, NULL, stderr};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Scene, &scene, 1, NULL));
    CHECK_OK(ferry_verify(copy));
    CHECK_OK(argc > 1 ? ferry_write_report(copy, stdout) : ferry_write_dot(copy, stdout));
    ferry_free(copy);
    for (size_t i = 0; i < MESHES; i++) {
        free(meshes[i].vertices);
    }
    return 0;
}
