/* Preloaded into a program of others, this starts the sanitizer before main(), as any instrumented code does. */
extern const char sanitized;
const char sanitized = 1;
