/* ferry's transfers of a whole workload. */
#include "base/figures.h"
#include "base/support.h"
#include "device/device.h"
#include "sections/sections.h"

void measure_up(trial *self) {
    record(self->load->name, "up", time_upload(self));
}

void measure_pull(trial *self) {
    upload(self);
    record(self->load->name, "pull", time_pull(self, 0));
    record(self->load->name, "pull_same_shape", time_pull(self, FERRY_SAME_SHAPE));
    free_copy(self);
}

void measure_push(trial *self) {
    upload(self);
    record(self->load->name, "push", time_push(self, 0));
    record(self->load->name, "push_same_shape", time_push(self, FERRY_SAME_SHAPE));
    free_copy(self);
}

void measure_one_thread(trial *self) {
    record(self->load->name, "one_thread_up", time_upload_on_one_thread(self));
}

static void upload_and_free(void *state) {
    trial *self = state;
    upload(self);
    ferry_free_async(self->copy);
    self->copy = NULL;
}

/* No copy outlives a timed run here, so one more is made for the check. */
static void check_another_upload(void *state, bool checked) {
    if (checked) {
        upload(state);
        check_device(state, true);
        free_copy(state);
    }
}

void measure_up_and_free(trial *self) {
    const steps series = {change_host, upload_and_free, check_another_upload};
    record(self->load->name, "up_and_free", median_time(series, self));
}

static void mirror_on_device(void *state, bool checked) {
    trial *self = state;
    (void)checked; /* every run needs new links */
    const uint64_t before = visit_on_device(self, false);
    device_run((kernel_job){.kernel = MIRROR_TREE, .root = self->device_root});
    self->expected = visit_on_device(self, false);
    if (self->expected == before) {
        fail("%s: the kernel relinked nothing", self->load->name);
    }
}

/* Mirroring twice gives the first tree again, so the last run alone would prove nothing. */
static void check_host_every_run(void *state, bool checked) {
    (void)checked;
    check_host(state, true);
}

void measure_relinked_pull(trial *self) {
    upload(self);
    self->flags = 0;
    const steps series = {mirror_on_device, pull, check_host_every_run};
    record(self->load->name, "relinked_pull", median_time(series, self));
    free_copy(self);
}
