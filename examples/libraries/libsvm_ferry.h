/* Descriptions of libsvm's models and training sets, written for libsvm 3.24.
 *
 *     FERRY_UPLOAD(&copy, svm_model, model, 1, NULL);
 *
 * The support vectors of a trained model point into its training set, which must still be alive.
 * Those of a loaded model lie in one block. One description serves both.
 *
 * Loading leaves unused parameters and the value of each row's terminator uninitialised. If they
 * happen to hold a stale address, ferry_verify reports it. */
#ifndef LIBSVM_FERRY_H
#define LIBSVM_FERRY_H

#include <ferry/ferry.h>
#include <libsvm/svm.h>

/* A description needs a name of one word. */
typedef struct svm_problem svm_problem;
typedef struct svm_model svm_model;

FERRY_DESCRIBE(svm_problem, self) {
    FERRY_ARRAY(self->y, self->l);
    FERRY_ARRAY(self->x, self->l);
    FERRY_FOR (row, self->x ? self->l : 0) {
        FERRY_ARRAY_UNTIL(self->x[row], k, self->x[row][k].index == -1);
    }
}

FERRY_DESCRIBE(svm_model, self) {
    const int64_t classes = self->nr_class;
    const int64_t pairs = classes * (classes - 1) / 2;

    /* These two are the trainer's, who may have freed them with svm_destroy_param. */
    FERRY_HOST_ONLY(self->param.weight_label);
    FERRY_HOST_ONLY(self->param.weight);

    FERRY_ARRAY(self->SV, self->l);
    FERRY_FOR (row, self->SV ? self->l : 0) {
        FERRY_ARRAY_UNTIL(self->SV[row], k, self->SV[row][k].index == -1);
    }
    FERRY_ARRAY(self->sv_coef, classes - 1);
    FERRY_FOR (row, self->sv_coef ? classes - 1 : 0) {
        FERRY_ARRAY(self->sv_coef[row], self->l);
    }
    FERRY_ARRAY(self->rho, pairs);

    /* Any of these may be NULL, which stays NULL whatever the count. */
    FERRY_ARRAY(self->probA, pairs);
    FERRY_ARRAY(self->probB, pairs);
    FERRY_ARRAY(self->sv_indices, self->l);
    FERRY_ARRAY(self->label, classes);
    FERRY_ARRAY(self->nSV, classes);
}

#endif
