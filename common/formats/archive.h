/* Zip archives: PyTorch checkpoints and NumPy's .npz files. */
#ifndef MV_COMMON_FORMATS_ARCHIVE_H
#define MV_COMMON_FORMATS_ARCHIVE_H

#include <glib.h>
#include <matevo/status.h>
#include <zip.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

bool mv_archive_has_magic(const uint8_t *start, size_t size);

/* Opens the file at `path` or, if that is NULL, bytes that outlive the archive. Messages from here
 * on do not name the archive. */
mv_status mv_archive_open(const char *path, const uint8_t *data, size_t size, zip_t **archive,
                          mv_error *error);

/* Unpacks one member, unless it is larger than `limit`, and verifies its checksum if it has one. */
mv_status mv_archive_read(zip_t *archive, const char *member, size_t limit, GBytes **contents,
                          mv_error *error);

#endif
