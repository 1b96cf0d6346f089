#include "core/warning_sink.h"

#include <stdarg.h>
#include <stdio.h>

void ss_warn(ss_warning_sink sink, const char *format, ...)
{
    char message[SS_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sink.warn(sink.context, message);
}
