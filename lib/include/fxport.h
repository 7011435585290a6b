/* fxport: check and serialize torch.export graphs without Python. */
#ifndef FXPORT_H
#define FXPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FXP_VERSION "0.1.0"

typedef enum fxp_status {
    FXP_OK = 0,
    FXP_INVALID = 1,  /* the input is at fault; the diagnostics say how */
    FXP_IO_ERROR = 2, /* a file could not be read or written */
    FXP_NO_MEMORY = 3,
    FXP_MISUSE = 4 /* the caller passed a bad argument, or called out of order */
} fxp_status;

typedef enum fxp_severity { FXP_WARNING = 0, FXP_ERROR = 1 } fxp_severity;

/* `allocate` returns zeroed memory or NULL, as calloc does. */
typedef struct fxp_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} fxp_allocator;

/* Where output goes. `write` takes every byte, or returns false with errno set. */
typedef struct fxp_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} fxp_sink;

typedef struct fxp_program fxp_program;
typedef struct fxp_graph fxp_graph;
typedef struct fxp_node fxp_node;
typedef struct fxp_arg fxp_arg;
typedef struct fxp_type fxp_type;
typedef struct fxp_diagnostic fxp_diagnostic;

#ifdef __cplusplus
}
#endif

#endif
