/* What torch.save writes: a pickle whose tensors refer to storages kept beside it. Since PyTorch
 * 1.6 these are members of a zip archive; before, they follow five pickles in one stream. */
#ifndef MV_COMMON_FORMATS_SURROGATE_TORCH_H
#define MV_COMMON_FORMATS_SURROGATE_TORCH_H

#include "common/formats/pickle.h"

enum { MV_TENSOR_MAX_DIMENSIONS = 4 };

typedef struct mv_torch_file mv_torch_file;

/* A checked view of a storage. It lives as long as its file. */
typedef struct mv_tensor {
    const char *type; /* as in npy.h */
    const uint8_t *first;
    bool negated; /* a view that shows its storage with the other sign */
    size_t dimensions, count;
    size_t shape[MV_TENSOR_MAX_DIMENSIONS], strides[MV_TENSOR_MAX_DIMENSIONS]; /* in bytes */
} mv_tensor;

bool mv_is_torch_file(const uint8_t *data, size_t size);
/* `data` must outlive the file. */
mv_status mv_torch_open(const uint8_t *data, size_t size, mv_torch_file **file, mv_error *error);
void mv_torch_close(mv_torch_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_torch_file, mv_torch_close)

const mv_pickled *mv_torch_root(const mv_torch_file *file);

bool mv_is_tensor(const mv_pickled *value);
/* `name` stands for the value in messages. */
mv_status mv_torch_tensor(mv_torch_file *file, const mv_pickled *value, const char *name,
                          mv_tensor *tensor, mv_error *error);
/* An element by its place in C order. */
double mv_tensor_element(const mv_tensor *tensor, size_t index);

#endif
