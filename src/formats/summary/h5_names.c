#include "formats/summary/h5_names.h"

/* The library fixes the callbacks' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct {
    rf_buffer *names;
    const char *object; /* whose attributes are being listed */
} lister;

static herr_t add_attribute(hid_t object, const char *name, const H5A_info_t *info, void *state)
{
    lister *self = state;

    rf_buffer_print(self->names, "%s@", self->object);
    rf_buffer_append(self->names, name, strlen(name) + 1);
    return 0;
}

static herr_t add_attributes(lister *self, hid_t file, const char *object)
{
    self->object = object;
    return H5Aiterate_by_name(file, *object ? object : ".", H5_INDEX_NAME, H5_ITER_NATIVE, NULL,
                              add_attribute, self, H5P_DEFAULT);
}

static herr_t add_link(hid_t file, const char *name, const H5L_info_t *info, void *state)
{
    lister *self = state;

    rf_buffer_append(self->names, name, strlen(name) + 1);
    return info->type == H5L_TYPE_HARD ? add_attributes(self, file, name) : 0;
}

bool rf_h5_names_list(hid_t file, rf_buffer *names)
{
    lister self = {names};

    return add_attributes(&self, file, "") >= 0 &&
           H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_link, &self) >= 0;
}
