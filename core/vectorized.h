#pragma once

/* Compiles a function once for each instruction set; the loader picks one. Clang cannot
 * export such a function, and the loader picks before ThreadSanitizer is ready. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define VECTORIZED
#endif
