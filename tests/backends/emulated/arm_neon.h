/* Stands in for the compiler's header. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/arm/neon/ceq.h>
#include <simde/arm/neon/combine.h>
#include <simde/arm/neon/create.h>
#include <simde/arm/neon/dup_n.h>
#include <simde/arm/neon/get_lane.h>
#include <simde/arm/neon/ld1.h>
#include <simde/arm/neon/min.h>
#include <simde/arm/neon/qadd.h>
#include <simde/arm/neon/qtbl.h>
#include <simde/arm/neon/reinterpret.h>
#include <simde/arm/neon/shl_n.h>
#include <simde/arm/neon/shr_n.h>
#include <simde/arm/neon/st1.h>
#include <simde/arm/neon/sub.h>
#include <simde/arm/neon/zip1.h>
#include <simde/arm/neon/zip2.h>
