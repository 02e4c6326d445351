#include "core/array/file.h"

#include "common/formats/npy.h"
#include "common/system/file.h"
#include "core/array/array.h"
#include "core/array/dtype.h"
#include <errno.h>
#include <sys/stat.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && MV_MAX_AXES <= MV_NPY_MAX_DIMENSIONS);

struct mv_array_file {
    const mv_transport_extension *transport;
    void *handle;
    char *path;
    size_t data_offset, element_size;
    uint64_t cells;
};

static mv_npy npy_of(mv_dtype dtype, const mv_partition *partition) {
    mv_npy npy = {.dimensions = partition->axes};
    const size_t size = mv_dtype_size(dtype);
    g_snprintf(npy.type, sizeof npy.type, "%c%c%zu", size == 1 ? '|' : '<', mv_dtype_kind(dtype),
               size);
    for (size_t axis = 0; axis < partition->axes; axis++) {
        npy.shape[axis] = partition->shape[axis];
    }
    return npy;
}

mv_status mv_array_file_create(const char *path, mv_dtype dtype, const mv_partition *partition,
                               mv_error *error) {
    const mv_npy npy = npy_of(dtype, partition);
    g_autoptr(GString) header = mv_npy_header(npy.type, npy.dimensions, npy.shape);
    return mv_file_write(path, header->str, header->len, true, error);
}

static mv_status read_header(mv_array_file *file, mv_npy *npy, mv_error *error) {
    FILE *stream = fopen(file->path, "rbe");
    if (!stream) {
        return mv_fail(error, MV_BAD_INPUT, "%s: cannot open it: %s", file->path,
                       g_strerror(errno));
    }
    g_autofree uint8_t *start = g_malloc(MV_NPY_MAX_HEADER);
    const size_t got = fread(start, 1, MV_NPY_MAX_HEADER, stream);
    struct stat info;
    const size_t size = fstat(fileno(stream), &info) == 0 ? MAX((size_t)info.st_size, got) : got;
    fclose(stream);
    MV_TRY(mv_npy_parse(start, got, file->path, npy, error));
    file->data_offset = npy->data_offset;
    file->cells = (size - npy->data_offset) / file->element_size;
    return MV_OK;
}

static mv_status check_header(const char *path, const mv_npy *found, const mv_npy *wanted,
                              mv_error *error) {
    if (strcmp(found->type, wanted->type) != 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: its elements are '%s', not '%s'", path,
                       found->type, wanted->type);
    }
    if (found->dimensions != wanted->dimensions ||
        memcmp(found->shape, wanted->shape, sizeof found->shape) != 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: its shape is not the array's", path);
    }
    return found->fortran_order ? mv_fail(error, MV_BAD_INPUT, "%s: it is not in C order", path)
                                : MV_OK;
}

static mv_status name_failure(const mv_array_file *file, bool writing, mv_status status,
                              mv_error *error) {
    return status == MV_OK ? MV_OK
                           : mv_fail(error, status, "cannot %s %s: %s", writing ? "write" : "read",
                                     file->path, error->message);
}

mv_status mv_array_file_open(const mv_team *team, const char *path, bool writing, mv_dtype dtype,
                             const mv_partition *partition, mv_array_file **opened,
                             mv_error *error) {
    g_autoptr(mv_array_file) file = g_new(mv_array_file, 1);
    *file = (mv_array_file){
        .transport = team->transport, .path = g_strdup(path), .element_size = mv_dtype_size(dtype)};
    const mv_npy wanted = npy_of(dtype, partition);
    mv_npy found;
    MV_TRY(read_header(file, &found, error));
    MV_TRY(check_header(path, &found, &wanted, error));
    const mv_status status = file->transport->file_open(path, writing, &file->handle, error);
    MV_TRY(name_failure(file, writing, status, error));
    *opened = g_steal_pointer(&file);
    return MV_OK;
}

void mv_array_file_close(mv_array_file *file) {
    if (file->handle) {
        file->transport->file_close(file->handle);
    }
    g_free(file->path);
    g_free(file);
}

uint64_t mv_array_file_cells(const mv_array_file *file) {
    return file->cells;
}

mv_status mv_array_file_move(mv_array_file *file, bool put, uint64_t first, uint64_t count,
                             void *cells, mv_error *error) {
    const size_t offset = file->data_offset + first * file->element_size;
    const size_t size = count * file->element_size;
    for (size_t done = 0; done < size; done += MV_MAX_MESSAGE_BYTES) {
        const mv_status status =
            file->transport->file_move(file->handle, put, offset + done, (char *)cells + done,
                                       MIN(size - done, MV_MAX_MESSAGE_BYTES), error);
        MV_TRY(name_failure(file, put, status, error));
    }
    return MV_OK;
}

mv_status mv_array_file_sync(mv_array_file *file, mv_error *error) {
    return name_failure(file, true, file->transport->file_sync(file->handle, error), error);
}

mv_status mv_array_file_publish(const char *draft, const char *path, mv_error *error) {
    return rename(draft, path) == 0
               ? MV_OK
               : mv_fail(error, MV_FAILED, "cannot write %s: %s", path, g_strerror(errno));
}

static mv_status move_part(const mv_array *array, bool put, const char *path, mv_error *error) {
    const mv_partition *partition = &array->partition;
    g_autoptr(mv_array_file) file = NULL;
    MV_TRY(mv_array_file_open(array->team, path, put, array->dtype, partition, &file, error));
    if (!put && file->cells < mv_partition_cells(partition)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: truncated: it holds %" PRIu64 " of %" PRIu64 " cells", path,
                       file->cells, mv_partition_cells(partition));
    }
    const mv_stretches stretches = mv_box_stretches(&array->part, partition->shape);
    const mv_box *starts = &stretches.starts;
    for (mv_cursor start = mv_box_first(starts); start.inside; mv_box_next(starts, &start)) {
        const uint64_t first = mv_index_flatten(partition->axes, partition->shape, start.index);
        MV_TRY(mv_array_file_move(file, put, first, stretches.length,
                                  mv_array_cell(array, start.index), error));
    }
    return put ? mv_array_file_sync(file, error) : MV_OK;
}

static mv_status save_through(mv_array *array, const char *draft, const char *path,
                              mv_error *error) {
    mv_team *team = array->team;
    MV_TRY(MV_ON_FIRST_RANK(
        team, mv_array_file_create(draft, array->dtype, &array->partition, error), error));
    MV_TRY(mv_team_agree(
        team, mv_array_is_original(array) ? move_part(array, true, draft, error) : MV_OK, error));
    return MV_ON_FIRST_RANK(team, mv_array_file_publish(draft, path, error), error);
}

mv_status mv_array_save(mv_array *array, const char *path, mv_error *error) {
    g_autofree char *draft = g_strconcat(path, ".part", NULL);
    MV_TRY(mv_array_sync(array, error));
    const mv_status status = save_through(array, draft, path, error);
    if (status != MV_OK && array->team->rank == 0) {
        remove(draft);
    }
    return status;
}

mv_status mv_array_load(mv_array *array, const char *path, mv_error *error) {
    MV_TRY(mv_array_sync(array, error));
    MV_TRY(mv_team_agree(array->team, move_part(array, false, path, error), error));
    return mv_array_sync(array, error);
}
