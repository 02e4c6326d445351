/* The slots of a plugin that is a Python function. `self` is what its `bind` returned. */
#ifndef MV_PYTHON_SLOTS_H
#define MV_PYTHON_SLOTS_H

#include "python/extension/session.h"

/* Names the table below, by which `create` finds its function. */
#define FUNCTION_EXTENSION "python-function/1"

typedef struct function {
    PyObject *object; /* borrowed: it owns the descriptor */
    mv_device_info info;
} function;

mv_status function_create(const mv_setup *setup, void **self, mv_error *error);
void function_destroy(void *self);

extern const mv_criterion_ops function_criterion;
extern const mv_criterion_gradient_extension function_criterion_gradient;
extern const mv_model_ops function_model;
extern const mv_model_gradient_extension function_model_gradient;

/* Turns the exception in hand into a status, by default `status`, and a message. */
mv_status function_fail(mv_status status, mv_error *error);

#endif
