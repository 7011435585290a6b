/* The allocator that a context gets when the caller brings none. */
#ifndef FXP_BASE_SYSTEM_ALLOCATOR_H
#define FXP_BASE_SYSTEM_ALLOCATOR_H

#include "base/linux.h"
#include "fxport.h"

#if defined(__SANITIZE_ADDRESS__)
#define FXP_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define FXP_ADDRESS_SANITIZER 1
#endif
#endif

/* The size of a huge page, less room for the headers of the allocator and the arena. */
#define FXP_HUGE_BLOCK ((size_t)FXP_HUGE_PAGE - 64)

fxp_allocator fxp_system_allocator(void);

#endif
