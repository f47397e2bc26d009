/* Descriptions of CXSparse's matrices and factors with int indices and real values, written for
 * CXSparse 3.2.
 *
 *     FERRY_UPLOAD(&copy, cs_di, matrix, 1, NULL);            compressed, or triplets
 *     FERRY_UPLOAD(&copy, cs_di_factored, &all, 1, NULL);     with its Cholesky, LU or QR factors
 */
#ifndef CXSPARSE_FERRY_H
#define CXSPARSE_FERRY_H

#include <ferry/ferry.h>
#include <suitesparse/cs.h>

/* Kernels may append entries up to nzmax. A matrix that is only a pattern has a NULL `x`. */
FERRY_DESCRIBE(cs_di, self) {
    int entries = self->nz;
    if (self->nz == -1) {
        FERRY_ARRAY(self->p, (int64_t)self->n + 1);
        entries = self->p ? self->p[self->n] : 0;
    } else {
        FERRY_VECTOR(self->p, entries, self->nzmax);
    }
    FERRY_VECTOR(self->i, entries, self->nzmax);
    FERRY_VECTOR(self->x, entries, self->nzmax);
}

FERRY_DESCRIBE(cs_din, self) {
    FERRY_OBJECT(cs_di, self->L);
    FERRY_OBJECT(cs_di, self->U);
    const int columns = self->L ? self->L->n : 0;
    FERRY_ARRAY(self->pinv, columns);
    FERRY_ARRAY(self->B, columns);
}

/* A cs_dis does not record the size of its matrix, so it can only travel beside it. */
typedef struct cs_di_factored {
    cs_di *matrix;
    cs_dis *symbolic; /* from cs_di_schol or cs_di_sqr */
    cs_din *numeric;  /* from cs_di_chol, cs_di_lu or cs_di_qr */
} cs_di_factored;

FERRY_DESCRIBE(cs_di_factored, self) {
    FERRY_OBJECT(cs_di, self->matrix);
    FERRY_OBJECT(cs_din, self->numeric);
    FERRY_ARRAY(self->symbolic, 1);
    if (!self->symbolic) {
        return;
    }
    if (!self->matrix) {
        FERRY_FAIL("a symbolic analysis needs its matrix");
    }
    const int64_t columns = self->matrix->n;
    const int is_qr = self->symbolic->leftmost != NULL;
    FERRY_ARRAY(self->symbolic->pinv, is_qr ? self->symbolic->m2 : columns);
    FERRY_ARRAY(self->symbolic->q, columns);
    FERRY_ARRAY(self->symbolic->parent, columns);
    FERRY_ARRAY(self->symbolic->cp, is_qr ? columns : columns + 1);
    FERRY_ARRAY(self->symbolic->leftmost, self->matrix->m);
}

#endif
