/* CXSparse matrices, compressed and as triplets, and their factors. */
#include "cxsparse_ferry.h"
#include "on_device.h"

enum { SIDE = 20, ORDER = SIDE * SIDE };

/* The five-point Laplacian of a square grid, which is positive definite. */
static cs_di *make_triplets(int with_values) {
    cs_di *matrix = cs_di_spalloc(0, 0, 1, with_values, 1);
    for (int k = 0; k < ORDER; k++) {
        CHECK(cs_di_entry(matrix, k, k, 4 + k % 3));
        if (k % SIDE != 0) {
            CHECK(cs_di_entry(matrix, k, k - 1, -1) && cs_di_entry(matrix, k - 1, k, -1));
        }
        if (k >= SIDE) {
            CHECK(cs_di_entry(matrix, k, k - SIDE, -1) && cs_di_entry(matrix, k - SIDE, k, -1));
        }
    }
    return matrix;
}

static cs_di *make_compressed(int with_values) {
    cs_di *triplets = make_triplets(with_values);
    cs_di *matrix = cs_di_compress(triplets);
    cs_di_spfree(triplets);
    CHECK(matrix != NULL);
    return matrix;
}

static void check_matrix(const cs_di *matrix) {
    const int entries = matrix->nz == -1 ? matrix->p[matrix->n] : matrix->nz;
    CHECK_ON_DEVICE(matrix->p);
    CHECK_ON_DEVICE(&matrix->i[entries - 1]);
    CHECK(matrix->x == NULL || ferry_sim_owns(&matrix->x[entries - 1]));
}

typedef struct Product {
    cs_di *matrix;
    double x[ORDER];
    double y[ORDER];
} Product;

FERRY_DESCRIBE(Product, self) {
    FERRY_OBJECT(cs_di, self->matrix);
}

/* A pattern counts as a matrix of ones. */
static void multiply(void *argument) {
    Product *product = argument;
    const cs_di *matrix = product->matrix;
    check_matrix(matrix);
    for (int k = 0; k < matrix->nz; k++) {
        product->y[matrix->i[k]] += matrix->x[k] * product->x[matrix->p[k]];
    }
    for (int column = 0; matrix->nz == -1 && column < matrix->n; column++) {
        for (int k = matrix->p[column]; k < matrix->p[column + 1]; k++) {
            product->y[matrix->i[k]] += (matrix->x ? matrix->x[k] : 1) * product->x[column];
        }
    }
}

/* Frees both matrices. All values are small integers, so the order of the sums does not matter. */
static void check_product(cs_di *matrix, cs_di *reference) {
    Product product = {matrix, {0}, {0}};
    double expected[ORDER] = {0};
    for (int k = 0; k < ORDER; k++) {
        product.x[k] = k % 17;
    }
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Product, &product, 1, NULL));
    CHECK_OK(ferry_verify(copy));
    CHECK_OK(ferry_sim_launch(multiply, FERRY_DEVICE(copy, &product)));
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
    CHECK(cs_di_gaxpy(reference, product.x, expected));
    for (int k = 0; k < ORDER; k++) {
        CHECK(product.y[k] == expected[k]);
    }
    cs_di_spfree(matrix);
    cs_di_spfree(reference);
}

static void a_compressed_matrix(void) {
    check_product(make_compressed(1), make_compressed(1));
}

static void triplets(void) {
    check_product(make_triplets(1), make_compressed(1));
}

static void a_pattern_has_no_values(void) {
    cs_di *ones = make_compressed(1);
    for (int k = 0; k < ones->p[ORDER]; k++) {
        ones->x[k] = 1;
    }
    check_product(make_compressed(0), ones);
}

static void append_triplet(void *argument) {
    cs_di *matrix = argument;
    CHECK(matrix->nz < matrix->nzmax);
    matrix->i[matrix->nz] = 0;
    matrix->p[matrix->nz] = ORDER - 1;
    matrix->x[matrix->nz] = 7;
    matrix->nz++;
}

static void a_kernel_appends_a_triplet(void) {
    cs_di *matrix = make_triplets(1);
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, cs_di, matrix, 1, NULL));
    CHECK_OK(ferry_sim_launch(append_triplet, FERRY_DEVICE(copy, matrix)));
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
    cs_di *expected = make_triplets(1);
    CHECK(cs_di_entry(expected, 0, ORDER - 1, 7));
    check_product(matrix, cs_di_compress(expected));
    cs_di_spfree(expected);
}

typedef struct Solve {
    const cs_di_factored *system;
    double x[ORDER];
} Solve;

static void check_factors(const cs_di_factored *system) {
    const cs_dis *symbolic = system->symbolic;
    const int *const arrays[] = {symbolic->pinv, symbolic->q,        symbolic->parent,
                                 symbolic->cp,   symbolic->leftmost, system->numeric->pinv};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) {
        CHECK(arrays[k] == NULL || ferry_sim_owns(&arrays[k][ORDER - 1]));
    }
    CHECK_NULL_OR_ON_DEVICE(system->numeric->B);
    check_matrix(system->numeric->L);
    if (system->numeric->U != NULL) {
        check_matrix(system->numeric->U);
    }
}

/* A simulated kernel is host code, so it can give the device's factors to CXSparse's solvers. */
static void solve(void *argument) {
    double *x = ((Solve *)argument)->x;
    const cs_di_factored *system = ((Solve *)argument)->system;
    const cs_dis *symbolic = system->symbolic;
    const cs_din *numeric = system->numeric;
    double work[ORDER];
    check_factors(system);
    if (numeric->B != NULL) {
        CHECK(symbolic->m2 == ORDER && cs_di_ipvec(symbolic->pinv, x, work, ORDER));
        for (int k = 0; k < ORDER; k++) {
            CHECK(cs_di_happly(numeric->L, k, numeric->B[k], work));
        }
        CHECK(cs_di_usolve(numeric->U, work) && cs_di_ipvec(symbolic->q, work, x, ORDER));
    } else if (numeric->U != NULL) {
        CHECK(cs_di_ipvec(numeric->pinv, x, work, ORDER) && cs_di_lsolve(numeric->L, work));
        CHECK(cs_di_usolve(numeric->U, work) && cs_di_ipvec(symbolic->q, work, x, ORDER));
    } else {
        CHECK(cs_di_ipvec(symbolic->pinv, x, work, ORDER) && cs_di_lsolve(numeric->L, work));
        CHECK(cs_di_ltsolve(numeric->L, work) && cs_di_pvec(symbolic->pinv, work, x, ORDER));
    }
}

/* Frees the system. */
static void check_solution(cs_di *matrix, cs_dis *symbolic, cs_din *numeric) {
    CHECK(symbolic != NULL && numeric != NULL);
    cs_di_factored system = {matrix, symbolic, numeric};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, cs_di_factored, &system, 1, NULL));
    CHECK_OK(ferry_verify(copy));
    Solve job = {FERRY_DEVICE(copy, &system), {0}};
    double solution[ORDER];
    for (int k = 0; k < ORDER; k++) {
        solution[k] = k;
    }
    CHECK(cs_di_gaxpy(matrix, solution, job.x));
    CHECK_OK(ferry_sim_launch(solve, &job));
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
    for (int k = 0; k < ORDER; k++) {
        CHECK(fabs(job.x[k] - solution[k]) < 1e-8);
    }
    cs_di_nfree(numeric);
    cs_di_sfree(symbolic);
    cs_di_spfree(matrix);
}

static void cholesky_factors(void) {
    cs_di *matrix = make_compressed(1);
    cs_dis *symbolic = cs_di_schol(1, matrix);
    check_solution(matrix, symbolic, cs_di_chol(matrix, symbolic));
}

static void lu_factors(void) {
    cs_di *matrix = make_compressed(1);
    cs_dis *symbolic = cs_di_sqr(2, matrix, 0);
    check_solution(matrix, symbolic, cs_di_lu(matrix, symbolic, 1));
}

static void qr_factors(void) {
    cs_di *matrix = make_compressed(1);
    cs_dis *symbolic = cs_di_sqr(3, matrix, 1);
    check_solution(matrix, symbolic, cs_di_qr(matrix, symbolic));
}

TEST_MAIN(TEST_CASE(a_compressed_matrix), TEST_CASE(triplets), TEST_CASE(a_pattern_has_no_values),
          TEST_CASE(a_kernel_appends_a_triplet), TEST_CASE(cholesky_factors), TEST_CASE(lu_factors),
          TEST_CASE(qr_factors))
