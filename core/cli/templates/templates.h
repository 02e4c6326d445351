/* The files in this folder, which the build embeds in the runner. */
#ifndef MV_TEMPLATES_TEMPLATES_H
#define MV_TEMPLATES_TEMPLATES_H

typedef struct mv_template {
    const char *file, *text;
} mv_template;

extern const mv_template mv_templates[]; /* ends with {0} */

#endif
