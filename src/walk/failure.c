#include "walk/failure.h"

enum { LONGEST_PATH = 560 };

ferry_trail *ferry_walk_trail(ferry_walk *walk, const ferry_site *site) {
    const ferry_holder *holder = walk->holder;
    const unsigned rounds = holder == NULL ? 0 : walk->loop_depth - holder->first_loop;
    ferry_trail *trail =
        ferry_arena_take(&walk->arena, sizeof *trail + rounds * sizeof(ferry_round));
    if (trail == NULL) {
        return NULL;
    }
    if (holder == NULL) {
        *trail = (ferry_trail){.holder = walk->route->type};
        return trail;
    }
    *trail = (ferry_trail){holder->trail, site, holder->type, holder->address, 0, false, rounds};
    for (unsigned i = 0; i < rounds; i++) {
        const ferry_loop *loop = &walk->loops[holder->first_loop + i];
        trail->rounds[i] = (ferry_round){loop->name, loop->next - 1};
    }
    return trail;
}

static void add_path(ferry_walk *walk, const ferry_site *site) {
    static const ferry_site whole_object = {.text = ""};
    char path[LONGEST_PATH];
    char cause[FERRY_MESSAGE_SIZE];
    (void)snprintf(cause, sizeof cause, "%s", ferry_error());
    const ferry_trail *trail =
        walk->route->is_traced ? ferry_walk_trail(walk, site ? site : &whole_object) : NULL;
    if (trail != NULL) {
        ferry_trail_format(trail, path, sizeof path);
    } else {
        const ferry_type *type = walk->holder ? walk->holder->type : walk->route->type;
        (void)snprintf(path, sizeof path, "%s", type->name);
    }
    if (site == NULL || site->file == NULL) {
        ferry_set_error("%s: %s", path, cause);
    } else {
        ferry_set_error("%s: %.340s (%s:%d)", path, cause, ferry_file_name(site->file), site->line);
    }
}

bool ferry_walk_fail(ferry_walk *walk, const ferry_site *site, ferry_status status) {
    if (ferry_is_about_data(status)) {
        add_path(walk, site);
    }
    ferry_outcome_note(&walk->expedition->outcome, status);
    walk->halt = FERRY_FAILED;
    return false;
}
