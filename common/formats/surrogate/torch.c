#include "common/formats/surrogate/torch.h"

#include "common/formats/archive.h"
#include "common/formats/npy.h"
#include "common/formats/surrogate.h"

/* The first pickle of the old format: one fixed ten-byte integer. */
static const uint8_t STREAM_MAGIC[] = {0x8a, 0x0a, 0x6c, 0xfc, 0x9c, 0x46,
                                       0xf9, 0x20, 0x6a, 0xa8, 0x50, 0x19};

enum { PROTOCOL_SIZE = 2, FRAME_SIZE = 9 };
enum { STREAM_CONTENT = 3, STREAM_KEYS }; /* after the magic, a version and facts of the system */
enum { STORAGE_CLASS = 1, STORAGE_KEY };  /* in a reference */
/* In the arguments of _rebuild_tensor_v2. */
enum { TENSOR_STORAGE, TENSOR_OFFSET, TENSOR_SHAPE, TENSOR_STRIDES, TENSOR_METADATA = 6 };

typedef struct storage_class {
    const char *name;
    size_t width;
    const char *type; /* NULL: can be skipped, but not read */
} storage_class;

static const storage_class STORAGE_CLASSES[] = {
    {"FloatStorage", 4, "<f4"}, {"DoubleStorage", 8, "<f8"}, {"IntStorage", 4, "<i4"},
    {"LongStorage", 8, "<i8"},  {"HalfStorage", 2, NULL},    {"BFloat16Storage", 2, NULL},
    {"ShortStorage", 2, NULL},  {"ByteStorage", 1, NULL},    {"CharStorage", 1, NULL},
    {"BoolStorage", 1, NULL}};

struct mv_torch_file {
    mv_pickle *pickle;
    GTree *storages; /* key to GBytes */
    zip_t *archive;  /* NULL in the old format, as are the rest */
    char *folder;
    GBytes *pickle_bytes;
    size_t unpacked;
};

static bool is_stream(const uint8_t *data, size_t size) {
    const size_t latest_end = PROTOCOL_SIZE + FRAME_SIZE + sizeof STREAM_MAGIC;
    return size > 0 && memmem(data, MIN(size, latest_end), STREAM_MAGIC, sizeof STREAM_MAGIC);
}

bool mv_is_torch_file(const uint8_t *data, size_t size) {
    return mv_archive_has_magic(data, size) || is_stream(data, size);
}

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return strcmp(a, b);
}

static mv_status class_of(const mv_pickled *reference, const storage_class **found,
                          mv_error *error) {
    const mv_pickled_label name =
        mv_pickled_label_of(mv_pickled_item(reference->arguments, STORAGE_CLASS));
    const char *dot = strrchr(name.text, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(STORAGE_CLASSES); i++) {
        if (g_str_equal(dot + 1, STORAGE_CLASSES[i].name)) {
            *found = &STORAGE_CLASSES[i];
            return MV_OK;
        }
    }
    return mv_fail(error, MV_BAD_INPUT, "a tensor has the unknown storage '%s'", name.text);
}

static mv_pickled_label key_of(const mv_pickled *reference) {
    return mv_pickled_label_of(mv_pickled_item(reference->arguments, STORAGE_KEY));
}

/* Each storage is its count of elements and then those, whose width only the pickle tells. */
static mv_status index_storages(mv_torch_file *file, const mv_pickled *keys, const uint8_t *data,
                                size_t size, mv_error *error) {
    g_autoptr(GTree) references = g_tree_new_full(compare_keys, NULL, g_free, NULL);
    for (size_t i = 0; i < file->pickle->values->len; i++) {
        mv_pickled *value = file->pickle->values->pdata[i];
        if (value->kind == MV_PICKLED_REFERENCE) {
            g_tree_insert(references, g_strdup(key_of(value).text), value);
        }
    }
    for (size_t i = 0, at = 0; i < mv_pickled_count(keys); i++) {
        const mv_pickled_label key = mv_pickled_label_of(mv_pickled_item(keys, i));
        const mv_pickled *reference = g_tree_lookup(references, key.text);
        if (!reference) {
            return mv_fail(error, MV_BAD_INPUT, "no tensor uses its storage '%s'", key.text);
        }
        const storage_class *class;
        MV_TRY(class_of(reference, &class, error));
        uint64_t count = UINT64_MAX;
        if (size - at >= sizeof count) {
            memcpy(&count, data + at, sizeof count);
            at += sizeof count;
        }
        if (count > (size - at) / class->width) {
            return mv_fail(error, MV_BAD_INPUT, "truncated inside its storage '%s'", key.text);
        }
        g_tree_insert(file->storages, g_strdup(key.text),
                      g_bytes_new_static(data + at, count * class->width));
        at += count * class->width;
    }
    return MV_OK;
}

static mv_status open_stream(mv_torch_file *file, const uint8_t *data, size_t size,
                             mv_error *error) {
    for (size_t part = 0;; part++) {
        g_autoptr(mv_pickle) pickle = NULL;
        MV_TRY(mv_pickle_read(data, size, &pickle, error));
        data += pickle->size;
        size -= pickle->size;
        if (part == STREAM_CONTENT) {
            file->pickle = g_steal_pointer(&pickle);
        } else if (part == STREAM_KEYS) {
            return index_storages(file, pickle->root, data, size, error);
        }
    }
}

static mv_status unpack(mv_torch_file *file, const char *name, GBytes **contents, mv_error *error) {
    g_autofree char *member = g_strconcat(file->folder, name, NULL);
    MV_TRY(mv_archive_read(file->archive, member, MV_SURROGATE_MAX_BYTES - file->unpacked, contents,
                           error));
    file->unpacked += g_bytes_get_size(*contents);
    return MV_OK;
}

static mv_status open_archive(mv_torch_file *file, const uint8_t *data, size_t size,
                              mv_error *error) {
    static const char pickle_name[] = "data.pkl";
    MV_TRY(mv_archive_open(NULL, data, size, &file->archive, error));
    /* All lies in one folder, named after the file as it was first saved. */
    const zip_int64_t index = zip_name_locate(file->archive, pickle_name, ZIP_FL_NODIR);
    const char *name = index < 0 ? NULL : zip_get_name(file->archive, (zip_uint64_t)index, 0);
    if (!name || !g_str_has_suffix(name, pickle_name)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "a zip archive, but not a PyTorch checkpoint: it has no %s", pickle_name);
    }
    file->folder = g_strndup(name, strlen(name) - strlen(pickle_name));
    MV_TRY(unpack(file, pickle_name, &file->pickle_bytes, error));
    return mv_pickle_read(g_bytes_get_data(file->pickle_bytes, NULL),
                          g_bytes_get_size(file->pickle_bytes), &file->pickle, error);
}

mv_status mv_torch_open(const uint8_t *data, size_t size, mv_torch_file **file, mv_error *error) {
    g_autoptr(mv_torch_file) fresh = g_new0(mv_torch_file, 1);
    fresh->storages = g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_bytes_unref);
    MV_TRY(mv_archive_has_magic(data, size) ? open_archive(fresh, data, size, error)
                                            : open_stream(fresh, data, size, error));
    *file = g_steal_pointer(&fresh);
    return MV_OK;
}

void mv_torch_close(mv_torch_file *file) {
    if (file) {
        mv_pickle_free(file->pickle);
        g_tree_unref(file->storages);
        g_clear_pointer(&file->archive, zip_discard);
        g_clear_pointer(&file->pickle_bytes, g_bytes_unref);
        g_free(file->folder);
        g_free(file);
    }
}

const mv_pickled *mv_torch_root(const mv_torch_file *file) {
    return file->pickle->root;
}

static const mv_pickled *unwrap_parameter(const mv_pickled *value) {
    return mv_pickled_is_made_by(value, "torch._utils._rebuild_parameter")
               ? mv_pickled_item(value->arguments, 0)
               : value;
}

bool mv_is_tensor(const mv_pickled *value) {
    value = unwrap_parameter(value);
    return mv_pickled_is_made_by(value, "torch._utils._rebuild_tensor_v2") ||
           mv_pickled_is_made_by(value, "torch._utils._rebuild_tensor");
}

static mv_status find_storage(mv_torch_file *file, const mv_pickled *reference, GBytes **storage,
                              mv_error *error) {
    const mv_pickled_label key = key_of(reference);
    *storage = g_tree_lookup(file->storages, key.text);
    if (*storage) {
        return MV_OK;
    }
    if (!file->archive) {
        return mv_fail(error, MV_BAD_INPUT, "it lacks the storage '%s'", key.text);
    }
    g_autofree char *name = g_strconcat("data/", key.text, NULL);
    MV_TRY(unpack(file, name, storage, error));
    g_tree_insert(file->storages, g_strdup(key.text), *storage);
    return MV_OK;
}

/* False unless the tensor has elements, and every one of them lies inside the storage. */
static bool place_view(const mv_pickled *arguments, GBytes *storage, size_t width,
                       mv_tensor *tensor) {
    const size_t capacity = g_bytes_get_size(storage) / width;
    const mv_pickled *shape = mv_pickled_item(arguments, TENSOR_SHAPE);
    const mv_pickled *strides = mv_pickled_item(arguments, TENSOR_STRIDES);
    size_t first;
    tensor->dimensions = mv_pickled_count(shape);
    if (!mv_pickled_size(mv_pickled_item(arguments, TENSOR_OFFSET), &first) || first >= capacity ||
        tensor->dimensions > MV_TENSOR_MAX_DIMENSIONS) {
        return false;
    }
    tensor->first = (const uint8_t *)g_bytes_get_data(storage, NULL) + first * width;
    tensor->count = 1;
    for (size_t axis = 0, last = first; axis < tensor->dimensions; axis++) {
        size_t length, stride, reach;
        if (!mv_pickled_size(mv_pickled_item(shape, axis), &length) || length == 0 ||
            !mv_pickled_size(mv_pickled_item(strides, axis), &stride) ||
            !g_size_checked_mul(&tensor->count, tensor->count, length) ||
            !g_size_checked_mul(&reach, length - 1, stride) || reach >= capacity - last) {
            return false;
        }
        last += reach;
        tensor->shape[axis] = length;
        tensor->strides[axis] = stride * width;
    }
    return true;
}

mv_status mv_torch_tensor(mv_torch_file *file, const mv_pickled *value, const char *name,
                          mv_tensor *tensor, mv_error *error) {
    if (!mv_is_tensor(value)) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' is a pickled %s, not a tensor", name,
                       mv_pickled_label_of(value).text);
    }
    const mv_pickled *arguments = unwrap_parameter(value)->arguments;
    const mv_pickled *reference = mv_pickled_item(arguments, TENSOR_STORAGE);
    if (!reference || reference->kind != MV_PICKLED_REFERENCE) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' has no storage", name);
    }
    const storage_class *class;
    MV_TRY(class_of(reference, &class, error));
    if (!class->type) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' is kept in a %s; save it as float32", name,
                       class->name);
    }
    GBytes *storage;
    MV_TRY(find_storage(file, reference, &storage, error));
    tensor->type = class->type;
    const mv_pickled *negated = mv_pickled_find(mv_pickled_item(arguments, TENSOR_METADATA), "neg");
    tensor->negated = negated && negated->number != 0;
    if (!place_view(arguments, storage, class->width, tensor)) {
        return mv_fail(error, MV_BAD_INPUT, "the shape of '%s' does not fit its storage", name);
    }
    return MV_OK;
}

double mv_tensor_element(const mv_tensor *tensor, size_t index) {
    const uint8_t *element = tensor->first;
    for (size_t axis = tensor->dimensions; axis-- > 0; index /= tensor->shape[axis]) {
        element += index % tensor->shape[axis] * tensor->strides[axis];
    }
    return mv_npy_element(tensor->type, element) * (tensor->negated ? -1 : 1);
}
