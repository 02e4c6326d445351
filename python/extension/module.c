/* matevo._core, on Python's stable ABI. It holds no logic: the package's files call it. */
#include "python/extension/session.h"

#include "common/system/openblas_kernels.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "matevo._core", .m_size = -1};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    mv_choose_openblas_kernels(); /* as the command does, so that both give the same bytes */
    session_failure = PyErr_NewException("matevo._core.Failure", NULL, NULL);
    PyObject *module = session_failure ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddFunctions(module, session_methods) ||
                   PyModule_AddFunctions(module, job_methods) ||
                   PyModule_AddFunctions(module, device_methods) ||
                   PyModule_AddFunctions(module, function_methods) ||
                   PyModule_AddObjectRef(module, "Failure", session_failure) ||
                   PyModule_AddStringConstant(module, "version", MV_VERSION) ||
                   PyModule_AddStringConstant(module, "prefix", PREFIX_FROM_PACKAGE))) {
        Py_CLEAR(module);
    }
    return module;
}
