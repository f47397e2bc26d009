#include "write/catalog.h"

static const char *key_of(const Record *record) {
    return format("%p", (const void *)record);
}

static Description *add(Catalog *catalog, const Record *record, const char *name) {
    Description *description = NEW(Description);
    description->record = record;
    description->name = name;
    table_add(&catalog->by_record, key_of(record), description);
    table_add(&catalog->by_name, name, description);
    return description;
}

Catalog *open_catalog(Names *names) {
    Catalog *catalog = NEW(Catalog);
    catalog->names = names;
    for (size_t i = 0; i < names->described.count; i++) {
        const char *name = names->described.items[i];
        add(catalog, record_of_typedef(names, name), name)->is_announced = true;
    }
    return catalog;
}

bool has_name(const Record *record) {
    return record->alias != NULL || record->tag != NULL;
}

/* The tag, unless a function or the like has that name, as with `struct stat`. */
static const char *free_name(const Catalog *catalog, const char *name) {
    while (table_get(&catalog->names->ordinary, name) || table_get(&catalog->by_name, name)) {
        name = format("%s_type", name);
    }
    return name;
}

Description *description_of(Catalog *catalog, const Record *record) {
    Description *description = table_get(&catalog->by_record, key_of(record));
    if (description == NULL) {
        description =
            add(catalog, record, record->alias ? record->alias : free_name(catalog, record->tag));
        description->needs_typedef = record->alias == NULL;
        list_add(&catalog->to_write, description);
    }
    return description;
}

void add_root(Catalog *catalog, const char *name) {
    const Record *record = find_record(catalog->names, name);
    if (record_of_typedef(catalog->names, name) == NULL) {
        description_of(catalog, record);
    } else if (table_get(&catalog->by_name, name) == NULL) {
        list_add(&catalog->to_write, add(catalog, record, name));
    }
}
