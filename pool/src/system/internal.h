/* Marks for the library's own functions. */
#pragma once

/* The installed libraries are compiled as one unit, in which these functions are static: the
 * archive then shows only lg_ symbols, and a FLATTENED function inlines all that it calls, across
 * files, but for what is NOT_INLINED. */
#ifdef LIFEGUARD_ONE_UNIT
#define INTERNAL static __attribute__((unused))
#define FLATTENED __attribute__((flatten))
#else
#define INTERNAL
#define FLATTENED
#endif

/* Keeps a rare path and its stack frame out of the caller. A parked virtual thread touches one
 * page of stack only as long as the reports' large buffers stay out of its frames. */
#define COLD __attribute__((noinline, cold))
#define NOT_INLINED __attribute__((noinline))

#define CACHE_LINE_BYTES 64
