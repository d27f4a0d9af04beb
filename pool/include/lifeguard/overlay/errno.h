/* pkg-config and CMake put this folder on the include path, so that errno is right on a virtual
 * thread even in a file that includes none of the library's headers. */
#pragma once
#pragma GCC system_header

#include_next <errno.h>

#ifndef __ASSEMBLER__
#include "../task_errno.h"
#endif
