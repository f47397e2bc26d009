/* libsvm models, trained here and loaded from a file, predict on the device as libsvm does. */
#include "libsvm_ferry.h"
#include "on_device.h"

#include <math.h>

enum { CLASSES = 4, PAIRS = CLASSES * (CLASSES - 1) / 2, SAMPLES = 200, FEATURES = 6 };

typedef struct svm_node svm_node;

typedef struct Job {
    svm_model *model;
    svm_problem samples;
    double *predictions;
} Job;

FERRY_DESCRIBE(Job, self) {
    FERRY_OBJECT(svm_model, self->model);
    FERRY_MEMBER(svm_problem, self->samples, FERRY_IN);
    FERRY_ARRAY(self->predictions, self->samples.l, FERRY_OUT);
}

/* Overlapping clouds, in sparse rows of different lengths. */
static svm_problem make_samples(void) {
    unsigned short seed[3] = {1, 2, 3};
    static double labels[SAMPLES];
    static svm_node *rows[SAMPLES];
    const svm_problem samples = {SAMPLES, labels, rows};
    for (int i = 0; i < SAMPLES; i++) {
        svm_node *node = NEW(svm_node, FEATURES + 1);
        samples.x[i] = node;
        samples.y[i] = 10 + i % CLASSES;
        for (int feature = 0; feature < FEATURES; feature++) {
            if (erand48(seed) < 0.8) {
                node->index = feature + 1;
                node->value = erand48(seed) + (feature == i % CLASSES);
                node++;
            }
        }
        node->index = -1;
    }
    return samples;
}

static void print_nothing(const char *text) {
    (void)text;
}

static svm_model *train(const svm_problem *samples, int type) {
    struct svm_parameter parameters = {.svm_type = type,
                                       .kernel_type = RBF,
                                       .gamma = 0.5,
                                       .cache_size = 1,
                                       .eps = 1e-3,
                                       .C = 1,
                                       .p = 0.1,
                                       .nr_weight = 1,
                                       .weight_label = NEW(int, 1),
                                       .weight = NEW(double, 1),
                                       .probability = 1};
    parameters.weight_label[0] = 10;
    parameters.weight[0] = 2;
    CHECK(svm_check_parameter(samples, &parameters) == NULL);
    svm_set_print_string_function(print_nothing);
    svm_model *model = svm_train(samples, &parameters);
    svm_destroy_param(&parameters); /* the model's own two pointers dangle from here on */
    return model;
}

static svm_model *save_and_load(svm_model *model) {
    char path[] = "libsvm_model_XXXXXX";
    const int descriptor = mkstemp(path);
    CHECK(descriptor >= 0 && close(descriptor) == 0);
    CHECK(svm_save_model(path, model) == 0);
    svm_free_and_destroy_model(&model);
    model = svm_load_model(path);
    CHECK(remove(path) == 0 && model != NULL);
    return model;
}

static void add_row(double *dense, const svm_node *row, double sign) {
    for (; row->index != -1; row++) {
        CHECK_ON_DEVICE(row + 1);
        dense[row->index - 1] += sign * row->value;
    }
}

/* The sum over `count` support vectors from `first` on, with one row of coefficients. */
static double weigh(const svm_model *model, const svm_node *sample, int row, int first, int count) {
    double sum = 0;
    CHECK_ON_DEVICE(&model->sv_coef[row][first + count - 1]);
    for (int v = first; v < first + count; v++) {
        double difference[FEATURES] = {0};
        add_row(difference, sample, 1);
        add_row(difference, model->SV[v], -1);
        double distance = 0;
        for (int feature = 0; feature < FEATURES; feature++) {
            distance += difference[feature] * difference[feature];
        }
        sum += model->sv_coef[row][v] * exp(-model->param.gamma * distance);
    }
    return sum;
}

/* Each pair of classes casts a vote. */
static double classify(const svm_model *model, const svm_node *sample) {
    int first[CLASSES] = {0};
    int votes[CLASSES] = {0};
    for (int a = 1; a < CLASSES; a++) {
        first[a] = first[a - 1] + model->nSV[a - 1];
    }
    const double *threshold = model->rho;
    for (int a = 0; a < CLASSES; a++) {
        for (int b = a + 1; b < CLASSES; b++) {
            const double score = weigh(model, sample, b - 1, first[a], model->nSV[a]) +
                                 weigh(model, sample, a, first[b], model->nSV[b]);
            votes[score > *threshold++ ? a : b]++;
        }
    }
    int winner = 0;
    for (int a = 1; a < CLASSES; a++) {
        winner = votes[a] > votes[winner] ? a : winner;
    }
    return model->label[winner];
}

static void check_model(const Job *job) {
    const svm_model *model = job->model;
    CHECK(model->param.weight == NULL && model->param.weight_label == NULL);
    if (model->param.svm_type == C_SVC) {
        CHECK_ON_DEVICE(&model->rho[PAIRS - 1]);
        CHECK_ON_DEVICE(&model->probA[PAIRS - 1]);
        CHECK_ON_DEVICE(&model->probB[PAIRS - 1]);
        CHECK_ON_DEVICE(&model->label[CLASSES - 1]);
        CHECK_ON_DEVICE(&model->nSV[CLASSES - 1]);
    } else {
        CHECK(model->label == NULL && model->nSV == NULL && model->probB == NULL);
    }
    for (int v = 1; v < model->l; v++) {
        if (model->free_sv) {
            CHECK(model->SV[v][-1].index == -1); /* still one block */
        } else {
            CHECK(model->SV[v] == job->samples.x[model->sv_indices[v] - 1]); /* still shared */
        }
    }
}

static void predict(void *argument) {
    const Job *job = argument;
    const svm_model *model = job->model;
    check_model(job);
    for (int i = 0; i < job->samples.l; i++) {
        const svm_node *sample = job->samples.x[i];
        job->predictions[i] = model->param.svm_type == C_SVC
                                  ? classify(model, sample)
                                  : weigh(model, sample, 0, 0, model->l) - model->rho[0];
    }
}

/* Frees the model and the samples. */
static void check_predictions(svm_model *model, svm_problem samples) {
    Job job = {model, samples, NULL};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Job, &job, 1, NULL));
    CHECK_OK(ferry_verify(copy));
    CHECK_OK(ferry_sim_launch(predict, FERRY_DEVICE(copy, &job)));
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
    CHECK(job.predictions != NULL);
    for (int i = 0; i < SAMPLES; i++) {
        CHECK(fabs(job.predictions[i] - svm_predict(model, samples.x[i])) < 1e-9);
    }
    svm_free_and_destroy_model(&model);
    for (int i = 0; i < SAMPLES; i++) {
        free(samples.x[i]);
    }
    free(job.predictions);
}

static void a_trained_model(void) {
    const svm_problem samples = make_samples();
    check_predictions(train(&samples, C_SVC), samples);
}

static void a_loaded_model(void) {
    const svm_problem samples = make_samples();
    check_predictions(save_and_load(train(&samples, C_SVC)), samples);
}

static void a_regression_has_no_classes(void) {
    const svm_problem samples = make_samples();
    check_predictions(train(&samples, EPSILON_SVR), samples);
}

TEST_MAIN(TEST_CASE(a_trained_model), TEST_CASE(a_loaded_model),
          TEST_CASE(a_regression_has_no_classes))
