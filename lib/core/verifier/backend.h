/* Only what verification needs, so that a bootloader links no signing kernel. */
#ifndef RB_VERIFIER_BACKEND_H
#define RB_VERIFIER_BACKEND_H

#include "kernels/backend.h"

extern const rb_backend rb_verifier_backend;
extern const rb_evaluator rb_verifier_evaluator;

#endif
